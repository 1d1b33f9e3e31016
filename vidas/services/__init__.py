"""What an operator can ask and decide."""
