"""Running model-written Python."""
