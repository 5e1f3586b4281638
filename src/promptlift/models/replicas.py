"""Several compatible servers that hold the same model and share its load."""

from dataclasses import dataclass
from threading import Lock
from time import monotonic
from typing import Any

from promptlift.models.compatible import Compatible
from promptlift.models.endpoint import Endpoint
from promptlift.models.failures import AttemptError, StatusError, UnreachableError
from promptlift.models.spec import ModelSpec

LONGEST_REST_SECONDS = 30


@dataclass(eq=False)
class Replica:
    endpoint: Endpoint
    in_flight: int = 0
    calls: int = 0
    failures: int = 0
    """Since its last reply."""
    rests_until: float = 0.0

    def rank(self) -> tuple[int, int, int]:
        """The least busy comes first, and one that is resting only when all are."""
        return self.failures if self.rests_until > monotonic() else 0, self.in_flight, self.calls


class Replicas(Compatible):
    """Each call goes out as it does to a single server. One that fails is rested for a while."""

    def __init__(self, name: str, spec: ModelSpec) -> None:
        super().__init__(name, spec)
        self._replicas = list(map(Replica, self.endpoints))
        self._choosing = Lock()

    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        untried = self._replicas.copy()
        while True:
            with self._choosing:
                replica = min(untried, key=Replica.rank)
                replica.in_flight += 1
                replica.calls += 1
            untried.remove(replica)
            try:
                return self._post_or_rest(replica, fields)
            except UnreachableError:  # Nothing was sent, so this is still the same attempt.
                if not untried:
                    raise
            finally:
                with self._choosing:
                    replica.in_flight -= 1

    def _post_or_rest(self, replica: Replica, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            completion = self.post_to(replica.endpoint, fields)
        except (AttemptError, StatusError) as error:
            status = error.status if isinstance(error, StatusError) else 503
            if status >= 500 or status == 429:
                replica.failures += 1
                replica.rests_until = monotonic() + min(LONGEST_REST_SECONDS, replica.failures**2)
            raise
        replica.failures = 0
        return completion
