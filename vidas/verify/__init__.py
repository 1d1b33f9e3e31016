"""Learns what a spider's items are like, and raises alarms when later ones look damaged.

An item is flattened to a record (`items`), and healthy records are summed up in a `profile`, which
the store keeps. A `model` is trained from the profile. The `checker` judges a run by that model:
it counts the values that fail each of the `checks`, and raises an `alarm` when too many do.
At the end, the `comparison` sets the run's profile beside the baseline's. It knows records again by
the `record_sample`, and finds the damage that no single value shows.
"""
