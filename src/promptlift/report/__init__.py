"""Shows runs and datasets to people."""
