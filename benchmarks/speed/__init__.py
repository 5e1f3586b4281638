"""Times promptlift beside its peers, as whole processes. See docs/speed.md."""
