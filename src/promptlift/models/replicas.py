"""Several compatible servers that hold the same model and share its load."""

from typing import Any

from promptlift.models.compatible import Compatible
from promptlift.models.failures import AttemptError, StatusError, UnreachableError
from promptlift.models.relay import load_litellm

LONGEST_REST_SECONDS = 30


class Replicas(Compatible):
    """LiteLLM's Router chooses the server, and rests one that fails.

    The call itself goes out as it does to a single server, so the request, its key and the
    meaning of each error are the same.
    """

    def load(self) -> None:
        deployments = [
            {
                "model_name": "replicas",
                "model_info": {"id": str(index)},
                "litellm_params": {"model": "openai/any", "api_base": each.url, "api_key": "none"},
            }
            for index, each in enumerate(self.endpoints)
        ]
        self._router = load_litellm().Router(model_list=deployments)
        self._failures = [0] * len(self.endpoints)

    def post(self, fields: dict[str, Any]) -> dict[str, Any]:
        untried = list(range(len(self.endpoints)))
        while True:
            chosen = self._choose()
            index = chosen if chosen in untried else untried[0]
            untried.remove(index)
            try:
                return self._post_or_rest(index, fields)
            except UnreachableError:  # Nothing was sent, so this is still the same attempt.
                if not untried:
                    raise

    def _choose(self) -> int:
        try:
            return int(self._router.get_available_deployment("replicas")["model_info"]["id"])
        except ValueError:  # All are resting.
            return self._failures.index(min(self._failures))

    def _post_or_rest(self, index: int, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            completion = self.post_to(self.endpoints[index], fields)
        except (AttemptError, StatusError) as error:
            status = error.status if isinstance(error, StatusError) else 503
            if status >= 500 or status == 429:
                self._failures[index] += 1
                rest = min(LONGEST_REST_SECONDS, self._failures[index] ** 2)
                cooldowns = self._router.health().cooldowns
                cooldowns.add_deployment_to_cooldown(str(index), error, status, rest)
            raise
        self._failures[index] = 0
        return completion
