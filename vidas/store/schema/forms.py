"""Forms, their fields and the clusters of these."""
