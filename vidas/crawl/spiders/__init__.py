"""The spiders that the add-on offers in the user's project. Each is in the module of its name."""
