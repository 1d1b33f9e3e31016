"""Telling what a form and its fields are for: from built-in knowledge, and from the forms that users have typed."""
