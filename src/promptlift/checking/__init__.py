"""A check for CI, and the reference that it holds a program to."""
