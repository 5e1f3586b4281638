"""What a failed attempt means: try again, slow down, blame the prompt, or stop."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from time import time
from typing import Any, Self

from promptlift.models.call import ModelError, Reply
from promptlift.text import lazy_pattern

MAX_ERROR_CHARACTERS = 600
NO_CREDIT = lazy_pattern(
    r"insufficient[_ ](quota|balance|credit|funds)|credit balance|billing_(hard_limit|not_active)"
    r"|usage limits|spend(ing)?[_ ](limit|cap)",
    re.IGNORECASE,
)
BAD_PROMPT = lazy_pattern(
    r"context[_ ]?(length|window|size|limit)|too many (input )?tokens|reduce the length"
    r"|(prompt|input|message|string|text)s?\b.{0,40}too long|input token count.*exceeds"
    r"|request[_ ](entity |body |is )?too[_ ]large"
    r"|content[_ ]?(filter|policy|management)|content exists risk|flagged"
    r"|invalid_prompt|json_validate_failed|tool_use_failed",
    re.IGNORECASE,
)
TRANSIENT = lazy_pattern(
    r"per[_ -]?(sec|min|hour|day)|\b[RT]P[MD]\b|rate[_ -]?limit|quota|please wait|again later"
    r"|unavailable|unloaded|overloaded|timed out|took too long|out of memory",
    re.IGNORECASE,
)
"""Words for the state of the server or the account, whatever else an error says."""
BAD_KEY = lazy_pattern(r"(invalid|incorrect)[_ ](x-)?api[_ -]key|api key not valid", re.IGNORECASE)
BAD_MODEL = lazy_pattern(
    r"model[_ ]not[_ ](found|exist)|(invalid|unknown) model|not a valid model|decommissioned",
    re.IGNORECASE,
)
RETRY_DELAY = lazy_pattern(r'"retryDelay":\s*"([\d.]+)s"')
"""Gemini's form of Retry-After."""
EFFORT_WORDS = {"effort", "think", "thinking", "thinkinglevel", "thinkingbudget"}
SHORT_SECRET = 4


class AttemptError(Exception):
    """One attempt failed, and another may succeed."""

    billed: Reply | None = None
    """The tokens that it is billed for all the same."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnreachableError(AttemptError):
    """No connection was made, so nothing was sent."""


class TimedOutError(AttemptError):
    """The server took the call and did not answer in time. It may still bill it."""


class RateLimitedError(AttemptError):
    """The server asks for fewer calls."""


class AdaptedError(AttemptError):
    """The server refused a setting, and the provider now words its requests another way."""


class BadRequestError(AttemptError):
    """The server refused, in words that do not say whether this prompt or every call is wrong."""


@dataclass
class StatusError(Exception):
    """A server's error response, as it came but for any key in it."""

    status: int
    text: str
    headers: Mapping[str, str]
    sent: bool = True
    """False when a client library refused the request on the server's behalf."""
    kinds: str = ""
    """The error's type and code, with which the text ends."""
    usage: dict[str, Any] | None = None
    """Any token counts that came with it."""
    billed: Reply | None = None

    @classmethod
    def read(
        cls, status: int, body: str, headers: Mapping[str, str], secrets: Sequence[str]
    ) -> Self:
        document = parse_json(body)
        if isinstance(document, list) and document:  # As Gemini's compatible endpoint sends it.
            document = document[0]
        fields = _error_in(document)
        if status < 300:  # Some servers send an error under status 200.
            code = str(fields.get("code"))
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
        words = _words(fields) or headers.get("location") or body or "no text"
        kinds = scrub(_kinds(fields), secrets)
        text = f"{scrub(words, secrets)} {kinds}".strip()
        if delay := RETRY_DELAY.search(body):
            headers = {"retry-after": delay[1], **headers}
        usage = document.get("usage") if isinstance(document, dict) else None
        return cls(status, text, headers, kinds=kinds, usage=usage)

    @property
    def blames_prompt(self) -> bool:
        if self.status in (401, 429) or is_transient(self.text):
            return False
        return self.status == 413 or bool(BAD_PROMPT.search(self.text))

    def said_by(self, server: str) -> str:
        words = self.text.removesuffix(self.kinds).rstrip(". ")
        return f"{server} answered {self.status}: “{words}”{self.kinds and ' '}{self.kinds}."

    def check_params(self, server: str, params: Mapping[str, Any] | None) -> None:
        """Stop the run if this is a refusal of a setting that the user chose."""
        if self.status in (400, 422) and not self.blames_prompt:
            # A server may spell it in its own way: `topK`, or `thinking` for the effort.
            words = set(re.findall(r"\w+", self.text.replace("_", "").lower()))
            if words & EFFORT_WORDS:
                words.add("reasoningeffort")
            if named := [name for name in params or () if name.replace("_", "").lower() in words]:
                raise param_error(server, named, self.said_by("It"))

    def as_rejection(self, server: str, *, key_fix: str, name_fix: str) -> Reply:
        """The reply for a prompt that the server will never take. Any other failure is raised."""
        try:
            return self._rejection(server, key_fix, name_fix)
        except AttemptError as error:
            error.billed = self.billed
            raise

    def _rejection(self, server: str, key_fix: str, name_fix: str) -> Reply:
        said = self.said_by(server)
        if self.status == 402 or NO_CREDIT.search(self.text):
            raise ModelError(f"{said} Add credit or raise the account's limit, then run again.")
        if self.status == 429 and "request too large" not in self.text.lower():
            raise RateLimitedError(said, self._retry_after())
        if self.status >= 500 or self.status in (408, 409):
            raise AttemptError(said, self._retry_after())
        if self.blames_prompt:
            return (self.billed or Reply(""))._replace(finish="rejected", detail=self.text)
        if self.status in (401, 403, 407) or BAD_KEY.search(self.text):
            raise ModelError(f"{said} {key_fix}")
        if self.status in (404, 405, 410) or BAD_MODEL.search(self.text):
            raise ModelError(f"{said} {name_fix}")
        if self.status < 400:
            raise ModelError(f"{said} Redirects are not followed: give the final address.")
        raise BadRequestError(said)

    def _retry_after(self) -> float | None:
        value = self.headers.get("retry-after", "")
        try:
            if milliseconds := self.headers.get("retry-after-ms"):
                return max(0.0, float(milliseconds) / 1000)
            if "GMT" in value:
                from email.utils import parsedate_to_datetime

                return max(0.0, parsedate_to_datetime(value).timestamp() - time())
            return max(0.0, float(value))
        except ValueError:
            return None


def is_transient(words: str) -> bool:
    return bool(TRANSIENT.search(words) or NO_CREDIT.search(words))


def param_error(server: str, names: Iterable[str], cause: str) -> ModelError:
    return ModelError(
        f"{server} does not take the param {', '.join(names)}. {cause} Change it or leave it out."
    )


def scrub(text: str, secrets: Iterable[str]) -> str:
    """A server's words as one short line that holds none of the secrets."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        # A very short one, such as the 1 of `?v=1`, is hidden only as a word of its own.
        pattern = re.escape(secret)
        text = re.sub(
            rf"(?<!\w){pattern}(?!\w)" if len(secret) < SHORT_SECRET else pattern, "***", text
        )
    line = " ".join(text.split())[:MAX_ERROR_CHARACTERS]
    return "".join(filter(str.isprintable, line))


def _error_in(document: Any) -> dict[str, Any]:
    error = document.get("error", document) if isinstance(document, dict) else None
    return error if isinstance(error, dict) else {"message": error}


def _words(error: dict[str, Any]) -> str:
    words = str(error.get("message") or "")
    # OpenRouter's own message says only that its host failed.
    if raw := str(_as_dict(error.get("metadata")).get("raw") or ""):
        host = _error_in(parse_json(raw))
        words += f": {_words(host) or raw} {_kinds(host)}"
    return words


def _kinds(error: dict[str, Any]) -> str:
    codes = (
        error.get("type"),
        error.get("code"),
        error.get("status"),
        _as_dict(error.get("details")).get("error_code"),
    )
    kinds = {code: None for code in codes if isinstance(code, str) and code.isidentifier()}
    return f"({', '.join(kinds)})" if kinds else ""


def _as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
