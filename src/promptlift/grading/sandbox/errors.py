"""How a run in the sandbox may end early."""


class Stopped(Exception):
    """The guest did not return. The message says why."""
