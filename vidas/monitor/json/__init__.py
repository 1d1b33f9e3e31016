"""Watching the JSON that a callback reads, and repairing the document when its shape changes.

A path is a `Query` whose language is "json", so alarms, incidents, repairs, the trial and the store
treat it as they do a selector. A callback's paths are kept under a name of their own.
"""
