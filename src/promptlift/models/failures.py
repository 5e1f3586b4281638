"""What a failed attempt means: try again, slow down, blame the prompt, or stop."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from time import time
from typing import Any, Self

from promptlift.models.call import ModelError, Reply

MAX_ERROR_CHARACTERS = 600
NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credit|funds)|credit balance|billing_(hard_limit|not_active)",
    re.IGNORECASE,
)
BAD_PROMPT = re.compile(
    r"context[_ ]?(length|window|size)|too long|too many tokens|request too large|reduce the length"
    r"|content[_ ]?(filter|policy|management)|content exists risk|moderation|flagged"
    r"|invalid_prompt|json_validate_failed|tool_use_failed",
    re.IGNORECASE,
)
BAD_KEY = re.compile(r"(invalid|incorrect)[_ ](x-)?api[_ -]key|api key not valid", re.IGNORECASE)
BAD_MODEL = re.compile(
    r"model[_ ]not[_ ](found|exist)|(invalid|unknown) model|not a valid model|decommissioned",
    re.IGNORECASE,
)


class AttemptError(Exception):
    """One attempt failed, and another may succeed."""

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

    @classmethod
    def read(
        cls, status: int, body: str, headers: Mapping[str, str], secrets: Iterable[str]
    ) -> Self:
        status, words = _status_and_words(status, parse_json(body))
        text = words or headers.get("location") or body or "no text"
        return cls(status, scrub(text, secrets), headers)

    @property
    def blames_prompt(self) -> bool:
        return self.status == 413 or (self.status != 401 and bool(BAD_PROMPT.search(self.text)))

    def check_params(self, server: str, params: Mapping[str, Any] | None) -> None:
        """Stop the run if this is a refusal of a setting that the user chose."""
        if self.status in (400, 422) and not self.blames_prompt:
            words = set(re.findall(r"\w+", self.text))
            if named := [name for name in params or () if name in words]:
                raise param_error(server, named, f"It answered: {self.text.rstrip('.')}.")

    def as_rejection(self, server: str, *, key_fix: str, name_fix: str) -> Reply:
        """The reply for a prompt that the server will never take. Any other failure is raised."""
        said = f"{server} answered {self.status}: {self.text.rstrip('.')}."
        if self.status == 402 or NO_CREDIT.search(self.text):
            raise ModelError(f"{said} The account is out of credit or quota: add some, then rerun.")
        if self.status == 429 and "request too large" not in self.text.lower():
            raise RateLimitedError(said, self._retry_after())
        if self.status >= 500 or self.status in (408, 409):
            raise AttemptError(said, self._retry_after())
        if self.blames_prompt:
            return Reply("", "rejected", self.text)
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
                return max(0.0, parsedate_to_datetime(value).timestamp() - time())
            return max(0.0, float(value))
        except ValueError:
            return None


def param_error(server: str, names: Iterable[str], cause: str) -> ModelError:
    return ModelError(
        f"{server} does not take the param {', '.join(names)}. {cause} Change it or leave it out."
    )


def scrub(text: str, secrets: Iterable[str]) -> str:
    """A server's words as one short line that holds none of the secrets."""
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    line = " ".join(text.split())[:MAX_ERROR_CHARACTERS]
    return "".join(filter(str.isprintable, line))


def _status_and_words(status: int, document: Any) -> tuple[int, str]:
    """The real status and the words of an error, which some servers send under status 200."""
    error = document.get("error", document) if isinstance(document, dict) else None
    fields = error if isinstance(error, dict) else {"message": error}
    if status < 300:
        code = str(fields.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
    if not fields.get("message"):
        return status, ""
    kinds = {kind: None for key in ("type", "code") if isinstance(kind := fields.get(key), str)}
    return status, str(fields["message"]) + (f" ({', '.join(kinds)})" if kinds else "")


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
