"""The guest has no files, so it can import only what was imported when it was built."""

import contextlib
import encodings
import importlib
import pkgutil

MODULES = """
    __future__ _strptime abc argparse array ast base64 binascii bisect calendar cmath codecs
    collections collections.abc colorsys configparser contextlib contextvars copy csv dataclasses
    datetime decimal difflib dis doctest enum errno fnmatch fractions functools gc getopt glob
    graphlib hashlib heapq hmac html html.parser inspect io ipaddress itertools json keyword
    linecache locale logging math numbers operator os pathlib pickle platform pprint queue random
    re reprlib secrets shlex statistics string string.templatelib struct textwrap threading time
    timeit token tokenize tomllib traceback types typing unicodedata unittest urllib.parse uuid
    warnings weakref xml.etree.ElementTree
"""


def preload() -> None:
    for name in MODULES.split():
        importlib.import_module(name)
    for codec in pkgutil.iter_modules(encodings.__path__):
        with contextlib.suppress(ImportError):  # Some are for other systems.
            importlib.import_module(f"encodings.{codec.name}")
