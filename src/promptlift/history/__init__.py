"""Stored runs, side by side: paired rows, leaderboards and the figures of techniques."""
