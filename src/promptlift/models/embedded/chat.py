"""From messages to token ids, by the model's own chat template and tokenizer."""

import json
import re
from datetime import datetime
from functools import partial
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from promptlift.models.call import Message, ModelError
from promptlift.models.embedded.runtime import genai

SEAM = "\ufdd0seam\ufdd0"
"""Marks where the prompt is tokenized in two pieces. U+FDD0 is reserved for such internal use."""
TODAY = datetime(2025, 1, 1)
"""The date that a template is told, so that a request gives the same prompt on any day."""
TRAINING_TAG = re.compile(r"(\{%[-+]?\s*(?:end)?)generation(?=\s*[-+]?%\})")
"""Transformers' own block, which only marks the text to train on."""


class Chat:
    def __init__(self, tokenizer: genai.Tokenizer, control_tokens: list[str]) -> None:
        self._tokenizer = tokenizer
        controls = "|".join(map(re.escape, control_tokens)) or "(?!)"
        self._control_start = re.compile(f"(?={controls}).")
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        jinja.filters["tojson"] = partial(json.dumps, ensure_ascii=False)
        self._template = jinja.from_string(
            TRAINING_TAG.sub(r"\1with", tokenizer.get_original_chat_template()),
            globals={
                "add_generation_prompt": True,
                "enable_thinking": False,
                "tools": None,
                "documents": None,
                "bos_token": tokenizer.get_bos_token(),
                "eos_token": tokenizer.get_eos_token(),
                "strftime_now": TODAY.strftime,
                "raise_exception": _refuse,
            },
        )

    def encode(self, messages: list[Message]) -> list[int]:
        history = [message | {"content": self._as_text(message["content"])} for message in messages]
        try:
            prompt = self._template.render(messages=history)
        except TemplateError as error:
            raise ModelError(
                f"The model's chat template refuses these messages: {error}. "
                "Change the messages, or choose another model."
            ) from error
        pieces = (self._tokenizer.encode(piece, False).input_ids for piece in prompt.split(SEAM))
        return [token for piece in pieces for token in piece.data[0].tolist()]

    def decode(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens)

    def _as_text(self, content: str) -> str:
        """A seam inside each control token keeps a message from ending its own turn."""
        whole_characters = content.encode(errors="replace").decode()
        return self._control_start.sub(rf"\g<0>{SEAM}", whole_characters)


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)
