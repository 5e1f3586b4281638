"""Jobs, the runs that they produce, and the store that keeps them."""
