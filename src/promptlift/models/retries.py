"""One call's attempts: which failures are tried again, and after how long."""

import random
from collections.abc import Callable
from typing import NoReturn

from promptlift.models.call import ModelError, NoReplyError, Reply
from promptlift.models.failures import (
    AdaptedError,
    AttemptError,
    BadRequestError,
    RateLimitedError,
    TimedOutError,
    UnreachableError,
)
from promptlift.models.throttle import MAX_WAIT_SECONDS, RESUME, Throttle, backoff

ATTEMPTS = 8
ATTEMPTS_WHILE_FAILING = 2
ATTEMPTS_TO_CONNECT = 3
ATTEMPTS_PER_TIMEOUT = 3
LONGEST_BACKOFF_SECONDS = 4
ADDRESS_FIX = "Check the address, and that the server is running."
CERTIFICATE_FIX = (
    "Its certificate is not trusted for that name. If your own authority signed it, set "
    "SSL_CERT_FILE to that authority's file."
)

_jitter = random.Random()  # The shared generator may be seeded, and in use by a search.


def with_retries(attempt: Callable[[], Reply], throttle: Throttle) -> Reply:
    """Attempt a call until it is answered. A rate limit slows it down, and uses up no retries."""
    tries = failures = 0
    while True:
        try:
            return _in_slot(attempt, throttle)
        except AdaptedError:
            continue
        except BadRequestError as error:
            _give_up_on(error, throttle)
        except AttemptError as error:
            tries += 1
            if not isinstance(error, RateLimitedError):
                failures += ATTEMPTS_PER_TIMEOUT if isinstance(error, TimedOutError) else 1
            _give_up_if_hopeless(error, failures, throttle)
            wait = backoff(tries, LONGEST_BACKOFF_SECONDS) * _jitter.uniform(0.5, 1)
            throttle.sleep(max(wait, error.retry_after or 0))


def _in_slot(attempt: Callable[[], Reply], throttle: Throttle) -> Reply:
    # The throttle hears the outcome before the slot passes to the next call.
    with throttle:
        try:
            reply = attempt()
        except RateLimitedError as error:
            throttle.rate_limited(error)
            raise
        except ModelError as error:
            throttle.check_stopped()  # The first reason to stop may have caused this one.
            throttle.stop(error)
            raise
        throttle.replied()
        return reply


def _give_up_if_hopeless(error: AttemptError, failures: int, throttle: Throttle) -> None:
    never_reached = isinstance(error, UnreachableError) and not throttle.reached
    if never_reached and failures >= ATTEMPTS_TO_CONNECT:
        is_distrusted = "certificate" in str(error)
        raise ModelError(f"{error} {CERTIFICATE_FIX if is_distrusted else ADDRESS_FIX}")
    if error.retry_after and error.retry_after > MAX_WAIT_SECONDS:
        throttle.stop(NoReplyError(f"{error} It asks to wait {error.retry_after:.0f} s. {RESUME}"))
    elif failures >= (ATTEMPTS_WHILE_FAILING if throttle.failing else ATTEMPTS):
        throttle.lost(error)
        raise NoReplyError(f"{error} {RESUME}")


def _give_up_on(error: BadRequestError, throttle: Throttle) -> NoReturn:
    """Nothing shows that the prompt is at fault, so its row is left for later and not scored."""
    if not throttle.wait_for_an_answer():
        raise ModelError(f"{error} It has taken no request: check --model and the settings.")
    throttle.lost(error)
    throttle.check_stopped()
    raise NoReplyError(f"{error} {RESUME}")
