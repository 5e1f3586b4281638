"""Watches a run's replies, so that the first ones correct its limit and its estimate."""

from collections.abc import Callable
from threading import Lock

from promptlift.models import Model, Reply, Request
from promptlift.models.call import THINKING_TOKENS, CapReachedError
from promptlift.running.arms import PlannedArm
from promptlift.running.forecast import ASK_ABOVE_COST
from promptlift.running.plan import Plan

FIRST_REPLIES = 8
CUT_OFF_REPLIES = 20
"""Once this many are cut off, and they are most, the run stops if it has as many still to send."""
LONG_REPLY_TOKENS = 4096
"""Room for a reply that is only long. One that loops for ever is paid for up to here."""
MISJUDGED = 2
"""The estimate is corrected when the run is on course to pass it by this factor."""


class StoppedEarlyError(CapReachedError):
    """To go on would spend money that the user has not agreed to, or on nothing."""


class Monitor:
    def __init__(
        self, plan: Plan, arms: list[PlannedArm], judge: Model | None, *, may_overspend: bool
    ) -> None:
        """`may_overspend` says that a cap or a confirmation already covers a costlier run."""
        self.plan, self.judge, self.may_overspend = plan, judge, may_overspend
        self.on_correction: Callable[[str], None] = lambda line: None
        self.correction: str | None = None
        self.raised_limits: dict[Model, int] = {}
        """For each model that ran into our default limit, the one that it got instead."""
        models = (judge, *(arm.model for arm in arms))
        self._watched = {model for model in models if model and model.kind != "embedded"}
        self._may_raise = self._watched - {arm.model for arm in arms if not arm.has_default_limit}
        self._replies = self._cut_off = self._tokens = 0
        self._cost = 0.0
        self._lock = Lock()

    def send(self, request: Request, model: Model) -> Reply:
        if model not in self._watched:
            return model.complete(request)
        self._stop_if_wasteful()
        reply = self._with_room(request, model)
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

    def _with_room(self, request: Request, model: Model) -> Reply:
        """Send a request, and again with a higher limit if our default one cut the reply off.

        A cached reply that ended within the lower limit is the same under a higher one.
        """
        if model not in self._may_raise or request.max_tokens is None:
            return model.complete(request)
        limit = request.max_tokens
        if limit >= self.raised_limits.get(model, 0) or model.cached(request):
            reply = model.complete(request)
            needed = self._room_for(reply, model)
            if reply.finish != "length" or limit >= needed:
                return reply
            with self._lock:
                self.raised_limits[model] = max(needed, self.raised_limits.get(model, 0))
        limit = self.raised_limits.get(model, limit)
        roomy = self._with_room(request._replace(max_tokens=limit, native=None), model)
        if roomy.finish != "rejected":
            return roomy
        self._may_raise.discard(model)  # Its window is too small for that.
        self.raised_limits.pop(model, None)
        return model.complete(request)

    def _room_for(self, cut_off: Reply, model: Model) -> int:
        if cut_off.reasoning_tokens or not cut_off.text:
            return THINKING_TOKENS
        return 0 if model is self.judge else LONG_REPLY_TOKENS  # A verdict is never long.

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
        is_costly = (self.plan.cost or 0) * self.growth > ASK_ABOVE_COST
        if self.correction and is_costly and not self.may_overspend:
            raise StoppedEarlyError(
                f"{self.correction} Add --yes, or cap it with --max-cost, to resume"
            )
