"""An experiment file as people see it: in the terminal, and as a Markdown report."""
