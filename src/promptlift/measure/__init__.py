"""Runs programs over rows, and says what the scores show."""
