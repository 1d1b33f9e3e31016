"""Values in, alarms out: what normal values look like, and what is wrong with these."""
