"""A model that grades replies, and people's verdicts to check it against."""
