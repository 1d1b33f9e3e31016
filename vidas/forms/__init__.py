"""Finding the forms on a page, and telling what they and their fields are for."""
