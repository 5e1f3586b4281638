"""From messages to token ids, by the model's own chat template and tokenizer."""

import re

from promptlift.models.call import Message
from promptlift.models.embedded.runtime import genai

SEAM = "\ufdd0seam\ufdd0"
"""Marks where the prompt is tokenized in two pieces. U+FDD0 is reserved for such internal use."""


class Chat:
    def __init__(self, tokenizer: genai.Tokenizer, control_tokens: list[str]) -> None:
        self._tokenizer = tokenizer
        controls = "|".join(map(re.escape, control_tokens)) or "(?!)"
        self._control_start = re.compile(f"(?={controls}).")

    def encode(self, messages: list[Message]) -> list[int]:
        history = [message | {"content": self._as_text(message["content"])} for message in messages]
        prompt = self._tokenizer.apply_chat_template(
            history, add_generation_prompt=True, extra_context={"enable_thinking": False}
        )
        pieces = (self._tokenizer.encode(piece, False).input_ids for piece in prompt.split(SEAM))
        return [token for piece in pieces for token in piece.data[0].tolist()]

    def decode(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens)

    def _as_text(self, content: str) -> str:
        """A seam inside each control token keeps a message from ending its own turn."""
        whole_characters = content.encode(errors="replace").decode()
        return self._control_start.sub(rf"\g<0>{SEAM}", whole_characters)
