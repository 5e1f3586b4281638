"""The local web page, over the same functions and run store as the command line."""

from promptlift.web.server import create_app, listen, serve

__all__ = ["create_app", "listen", "serve"]
