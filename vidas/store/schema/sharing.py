"""The workers that share a run."""
