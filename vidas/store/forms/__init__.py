"""The forms that have been found, and the index by which they are searched."""
