"""What a user can ask and decide about forms."""
