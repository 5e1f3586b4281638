"""Watches a run's replies, so that the first ones correct its limit and its estimate."""

from collections.abc import Callable
from threading import Lock

from promptlift.models import Model, Reply, Request
from promptlift.models.call import CapReachedError
from promptlift.running.arms import PlannedArm
from promptlift.running.forecast import ASK_ABOVE_COST
from promptlift.running.plan import Plan
from promptlift.running.requests import THINKING_TOKENS

FIRST_REPLIES = 8
CUT_OFF_REPLIES = 20
"""Once this many are cut off, and they are most, the run stops if it has as many still to send."""
MISJUDGED = 2
"""By this factor, the estimate is worth correcting."""


class StoppedEarlyError(CapReachedError):
    """To go on would spend money that the user has not agreed to, or on nothing."""


class Monitor:
    def __init__(
        self, plan: Plan, arms: list[PlannedArm], judge: Model | None, *, may_overspend: bool
    ) -> None:
        """`may_overspend` says that a cap or a confirmation already covers a dearer run."""
        self.plan, self.may_overspend = plan, may_overspend
        self.on_correction: Callable[[str], None] = lambda line: None
        self.correction: str | None = None
        self.thinkers: set[Model] = set()
        """The models whose limit was raised, since their reasoning ran into it."""
        models = (judge, *(arm.model for arm in arms))
        self._watched = {model for model in models if model and model.remote}
        self._may_raise = self._watched - {arm.model for arm in arms if not arm.has_default_limit}
        self._replies = self._cut_off = self._tokens = 0
        self._cost = 0.0
        self._lock = Lock()

    def send(self, request: Request, model: Model) -> Reply:
        if model not in self._watched:
            return model.complete(request)
        self._stop_if_wasteful()
        reply = self._with_room_to_think(request, model)
        with self._lock:
            self._replies += 1
            self._cut_off += reply.finish == "length"
            self._tokens += reply.input_tokens + reply.output_tokens
            self._cost += model.cost(reply) or 0.0
            if self._replies == FIRST_REPLIES:
                self._correct_estimate()
        return reply

    @property
    def growth(self) -> float:
        """How many times its estimate the average call has cost so far, and at least 1."""
        if self._replies < FIRST_REPLIES or not (self.plan.cost and self.plan.calls):
            return 1.0
        return max(1.0, self._cost / self._replies * self.plan.calls / self.plan.cost)

    def _with_room_to_think(self, request: Request, model: Model) -> Reply:
        """A reply that ended within the lower limit is the same under the higher one."""
        if (
            model not in self._may_raise
            or (request.max_tokens or THINKING_TOKENS) >= THINKING_TOKENS
        ):
            return model.complete(request)
        if model not in self.thinkers or model.cached(request):
            reply = model.complete(request)
            if not (reply.finish == "length" and (reply.reasoning_tokens or not reply.text)):
                return reply
            self.thinkers.add(model)
        roomy = model.complete(request._replace(max_tokens=THINKING_TOKENS, native=None))
        if roomy.finish != "rejected":
            return roomy
        self._may_raise.discard(model)  # Its window is too small for that.
        self.thinkers.discard(model)
        return model.complete(request)

    def _correct_estimate(self) -> None:
        plan, share = self.plan, self.plan.calls / self._replies
        if plan.calls > 2 * FIRST_REPLIES and self._tokens * share > MISJUDGED * plan.tokens:
            cost = f" and ${self._cost * share:,.2f}" if plan.cost is not None else ""
            self.correction = (
                "The first replies were longer than estimated. At that rate the run takes about "
                f"{self._tokens * share:,.0f} tokens{cost}."
            )
            self.on_correction(self.correction)

    def _stop_if_wasteful(self) -> None:
        is_mostly_cut = self._cut_off >= CUT_OFF_REPLIES and 2 * self._cut_off > self._replies
        if is_mostly_cut and self.plan.calls - self._replies >= CUT_OFF_REPLIES:
            raise StoppedEarlyError(
                f"{self._cut_off} of the first {self._replies} replies were cut off at the limit "
                "on their length, so the run stopped. Raise --max-tokens, and run again to resume"
            )
        is_dear = (self.plan.cost or 0) * self.growth > ASK_ABOVE_COST
        if self.correction and is_dear and not self.may_overspend:
            raise StoppedEarlyError(
                f"{self.correction} Add --yes, or cap it with --max-cost, to resume"
            )
