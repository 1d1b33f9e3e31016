"""Watching the forms that a spider submits, and repairing the names that it fills in."""
