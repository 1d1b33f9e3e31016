"""What can be asked and decided about forms."""
