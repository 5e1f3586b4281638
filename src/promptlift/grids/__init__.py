"""Experiment files: a grid of jobs under one cap, and what their runs come to together."""
