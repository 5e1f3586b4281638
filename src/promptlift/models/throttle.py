"""How many calls may be in flight, and when to give up on all of them."""

from copy import copy
from dataclasses import dataclass
from threading import Condition, Event, Lock
from time import monotonic

from promptlift.models.call import NoReplyError
from promptlift.models.failures import RateLimitedError

REPLIES_PER_EXTRA_SLOT = 16
REFUSALS_BEFORE_A_PAUSE = 3
MAX_PAUSES = 12
MAX_WAIT_SECONDS = 300
MAX_LOST_CALLS = 50
MAX_OUTAGE_SECONDS = 60
FIRST_BACKOFF_SECONDS = 0.1
RESUME = "Run the same command later to resume."


def backoff(failures: int, longest: float) -> float:
    return min(longest, FIRST_BACKOFF_SECONDS * 2 ** min(failures - 1, 20))


@dataclass
class Trouble:
    """What has gone wrong since the last reply."""

    refusals: int = 0
    pauses: int = 0
    paused_for: float = 0.0
    lost_calls: int = 0
    first_lost_at: float = 0.0


class Throttle:
    """A context manager that holds one slot. Slots shrink under a rate limit and grow back."""

    def __init__(self, concurrency: int) -> None:
        self.reached = False
        """Whether the server has replied to a call that was sent."""
        self.answered = False
        """Whether the model has ever replied, now or to the cache."""
        self._concurrency = concurrency
        self._slots = float(concurrency)
        self._in_flight = 0
        self._resume_at = 0.0
        self._reason: Exception | None = None
        self._stopped = Event()
        self._changed = Condition(Lock())
        self._trouble = Trouble()

    def __enter__(self) -> None:
        with self._changed:
            while True:
                self.check_stopped()
                pause = self._resume_at - monotonic()
                if pause <= 0 and self._in_flight < int(self._slots):
                    break
                self._changed.wait(pause if pause > 0 else None)
            self._in_flight += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._in_flight -= 1
            self._changed.notify(int(self._slots) - self._in_flight)

    @property
    def failing(self) -> bool:
        """Whether a call has used up its retries since the last reply."""
        return self._trouble.lost_calls > 0

    def replied(self) -> None:
        with self._changed:
            self.reached = self.answered = True
            self._slots = min(self._concurrency, self._slots + 1 / REPLIES_PER_EXTRA_SLOT)
            self._trouble = Trouble()

    def rate_limited(self, error: RateLimitedError) -> None:
        """Give up a slot. When nothing gets through, hold every call back for a while."""
        with self._changed:
            trouble = self._trouble
            self._slots = max(1.0, self._slots - 1)
            trouble.refusals += 1
            if trouble.refusals < REFUSALS_BEFORE_A_PAUSE or monotonic() < self._resume_at:
                return
            trouble.pauses += 1
            asked = error.retry_after
            pause = max(asked or 0, backoff(trouble.pauses, 15 if asked is None else 1))
            trouble.paused_for += pause
            self._resume_at = monotonic() + min(pause, MAX_WAIT_SECONDS)
            hopeless = trouble.pauses > MAX_PAUSES or trouble.paused_for > MAX_WAIT_SECONDS
        if hopeless:
            self.stop(NoReplyError(f"{error} The rate limit has not lifted. {RESUME}"))

    def lost(self, error: Exception) -> None:
        """Note a call that ended with no reply. Many in a row mean that the server is down."""
        with self._changed:
            trouble = self._trouble
            trouble.lost_calls += 1
            trouble.first_lost_at = trouble.first_lost_at or monotonic()
            outage = monotonic() - trouble.first_lost_at
            hopeless = trouble.lost_calls >= MAX_LOST_CALLS or outage > MAX_OUTAGE_SECONDS
        if hopeless:
            self.stop(NoReplyError(f"{error} Every call is failing. {RESUME}"))

    def wait_for_an_answer(self, patience: float = 0.5) -> bool:
        """Let the other calls end, and say whether the model has replied to any."""
        self.sleep(0 if self.answered else patience)
        while self._in_flight and not self.answered:
            self.sleep(0.05)
        return self.answered

    def stop(self, reason: Exception) -> None:
        """Make every waiting and later call raise this."""
        with self._changed:
            self._reason = self._reason or reason
            self._stopped.set()
            self._changed.notify_all()

    def check_stopped(self) -> None:
        if self._reason:
            raise copy(self._reason)  # One shared exception would gather every traceback.

    def sleep(self, seconds: float) -> None:
        self._stopped.wait(seconds)
        self.check_stopped()
