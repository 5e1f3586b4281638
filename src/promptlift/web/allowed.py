"""Checks typed values, so that the library never reads one as a path, an address or code."""

import os
import re
from collections.abc import Collection

from promptlift import usercode
from promptlift.errors import PromptliftError
from promptlift.grading import GRADERS, is_label_metric
from promptlift.models.choice import PROVIDERS
from promptlift.models.embedded.source import HUB_ID
from promptlift.models.endpoint import without_credentials

MODEL_NAME = re.compile(r"[\w.:@+-]+(/\w[\w.:@+-]*)*", re.ASCII)


def only_text(text: str) -> str:
    """For an option that takes a text or its file: a value with a line break is no file."""
    return text.strip() + "\n"


def among(known: Collection[str], what: str, *names: str) -> list[str]:
    """Names from a fixed list. The library would read others as paths."""
    for name in filter(None, names):
        if name not in known:
            raise PromptliftError(f"There is no {what} {name!r}. Choose one from the list.")
    return list(filter(None, names))


def known_metric(name: str) -> str:
    if is_label_metric(name) and not usercode.split_reference(name)[0]:
        return name
    return "".join(among(GRADERS, "metric", name))


def keyless_address(address: str) -> str:
    if address.rstrip("/") != without_credentials(address):
        raise PromptliftError(
            "The page keeps no key: give the server's address without a login or a query. "
            "For a server that needs a key, use the command line."
        )
    return address


def assisting_model(name: str, address: str) -> str | None:
    """A proposer or a judge. To a server at a typed address, a name is only text in the request."""
    is_only_text = address and not name.startswith(PROVIDERS)
    return (name if is_only_text else known_model(name)) if name else None


def known_model(name: str) -> str:
    """A name that is no path, and no address: some providers would send their key to one."""
    if name.startswith("local/"):
        hub_id = name.removeprefix("local/")
        if HUB_ID.fullmatch(hub_id) and not os.path.lexists(hub_id):
            return name
        raise PromptliftError(
            "After local/ the page takes a Hub id, such as Qwen/Qwen2.5-0.5B-Instruct. "
            "For a model on disk, use the command line."
        )
    if MODEL_NAME.fullmatch(name) and ("/" not in name or name.startswith(PROVIDERS)):
        return name
    raise PromptliftError(
        f"The page does not take the model {name!r}. Start its name with one of "
        f"{', '.join(PROVIDERS)}, or give its server's address."
    )
