"""The decisions of one run: what to learn, what to hold, what to alarm about and what to repair."""
