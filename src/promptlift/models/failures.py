"""What a failed attempt means: try again, slow down, blame the prompt, or stop."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from time import time

from promptlift.models.call import ModelError, Reply

NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credit|funds)|credit balance|billing_(hard_limit|not_active)",
    re.IGNORECASE,
)
BAD_PROMPT = re.compile(
    r"context[_ ]?(length|window|size)|too long|too many tokens|request too large|reduce the length"
    r"|content[_ ]?(filter|policy|management)|content exists risk|moderation|flagged"
    r"|invalid_prompt|json_validate_failed",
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

    @property
    def blames_prompt(self) -> bool:
        return self.status == 413 or bool(BAD_PROMPT.search(self.text))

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
