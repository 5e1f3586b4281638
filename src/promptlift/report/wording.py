"""How figures and prompts are written, wherever they are shown."""

import difflib
import re

from promptlift.experiments.plan import Plan
from promptlift.experiments.run import Run
from promptlift.grading.phrasing import counted
from promptlift.measure.statistics import Estimate
from promptlift.measure.wording import Wording
from promptlift.programs import Program, Stage
from promptlift.programs.render import build_messages

ABSENT = "-"


def number(value: float | None, form: str = ".3f") -> str:
    return ABSENT if value is None else format(value, form)


def interval(estimate: Estimate | None, *, signed: bool = False) -> str:
    if estimate is None:
        return ABSENT
    sign = "+" if signed else ""
    return f"{estimate.value:{sign}.3f} [{estimate.low:{sign}.2f}, {estimate.high:{sign}.2f}]"


def model_name(name: str) -> str:
    """Short, and with no path of this machine."""
    return re.split(r"[/\\]", name.rstrip("/"))[-1] if name.startswith("local/") else name


def wording_effect(wording: Wording | None) -> str:
    if wording is None:
        return ABSENT
    return f"moves {wording.spread:.3f}; chance up to {wording.chance:.3f}"


def multiple(value: float | None, of: float | None) -> str:
    return f"{value / of:.1f}×" if value is not None and of else ABSENT


def dollars(cost: float | None) -> str:
    return "no price known" if cost is None else f"${cost:,.{2 if cost >= 1 else 4}f}"


def spending(run: Run) -> str:
    return (
        f"{counted(run.calls, 'call')} sent, {run.cached:,} from the cache, {run.tokens:,} tokens, "
        f"{dollars(run.cost)}, {run.seconds:,.1f} s"
    )


def forecast(plan: Plan) -> str:
    cost = dollars(plan.cost) if plan.cost is None else f"about {dollars(plan.cost)}"
    return f"up to {counted(plan.calls, 'call')}, about {plan.tokens:,} tokens, {cost}"


def prompt_text(program: Program) -> str:
    """Every stage's messages, with the placeholders left open."""
    if len(program.stages) == 1:
        return stage_text(program.stages[program.last_stage])
    return "\n\n".join(f"# {name}\n{stage_text(stage)}" for name, stage in program.stages.items())


def stage_text(stage: Stage) -> str:
    fixed = stage.showing([]) if stage.retrieve else stage
    lines = [f"{turn['role']}: {turn['content']}" for turn in build_messages(vars(fixed), {})]
    if stage.retrieve:
        lines.insert(-1, f"(the {stage.retrieve} nearest of {len(stage.demos)} demos)")
    return "\n".join(lines)


def prompt_diff(before: Program, after: Program) -> list[str]:
    """Every line of both prompts, each led by `+`, `-` or a space. Empty if they are the same."""
    old, new = prompt_text(before).splitlines(), prompt_text(after).splitlines()
    return list(difflib.unified_diff(old, new, n=len(old) + len(new), lineterm=""))[3:]
