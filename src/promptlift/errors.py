"""The errors that promptlift reports as one message, with no traceback."""


class PromptliftError(Exception):
    """Bad input or usage. The message names the cause and the fix."""
