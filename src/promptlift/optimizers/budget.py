"""A search's budget in tokens or in dollars."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from promptlift.models import Ledger, Model, Reply, Request, estimate_tokens
from promptlift.models.call import CapReachedError

PROMPT_MARGIN = 1.5
"""Over a prompt's estimated tokens, as tokenizers differ."""
USUAL_LIMIT = 1024


class BudgetSpent(BaseException):
    """The search cannot afford its next step. DSPy would swallow an ordinary exception."""


@dataclass
class Allowance:
    """A call reserves the most that it can take, so the total holds with many in flight."""

    total: float
    value_of: Callable[[Model, int, int], float]
    """What so many input and output tokens of a model come to."""

    def __post_init__(self) -> None:
        self._ledger = Ledger(max_cost=self.total)

    @classmethod
    def of_tokens(cls, total: float) -> "Allowance":
        return cls(total, lambda _, read, written: read + written)

    @classmethod
    def of_dollars(cls, total: float) -> "Allowance":
        return cls(total, lambda model, *tokens: model.price.cost(*tokens) if model.price else 0)

    def calls_left(self, made: int) -> int:
        """How many more calls fit, at the average of those that were made."""
        spent = self._ledger.most_billed
        return int((self.total - spent) / spent * made) if spent and made else sys.maxsize

    def most_for(self, request: Request, model: Model) -> float:
        read = round(PROMPT_MARGIN * estimate_tokens(request.messages, request.tools))
        return self.value_of(model, read, request.token_limit or USUAL_LIMIT)

    def spend(self, send: Callable[[], Reply], request: Request, model: Model) -> Reply:
        most = self.most_for(request, model)
        try:
            self._ledger.reserve(most, lambda: None)
        except CapReachedError:
            raise BudgetSpent from None
        try:
            reply = send()
        except BaseException:
            self._ledger.release(most)
            raise
        used = self.value_of(model, reply.input_tokens, reply.output_tokens)
        self._ledger.settle(most, reply, used)
        return reply
