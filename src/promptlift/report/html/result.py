"""A run's result, arranged for the page and for the report."""

from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import NamedTuple

from promptlift.errors import PromptliftError
from promptlift.history.pairing import Pairing, against_baseline, challenger
from promptlift.records import savings
from promptlift.records.findings import obstacle_in, quality_of, ranked
from promptlift.records.run import Arm, Run
from promptlift.records.store import Store
from promptlift.report.html.environment import STYLESHEET, environment
from promptlift.report.provenance import provenance

MOST_LABELS = 20
SIGNATURE = b'<meta name="generator" content="promptlift">'


class Confusion(NamedTuple):
    answers: list[str]
    """The columns. Answers that do not fit are counted together, in one more."""
    rows: dict[str, list[int]]
    left_out: int


@dataclass
class Result:
    """One arm beside the baseline. Of a private dataset it holds figures, and nothing else."""

    pairing: Pairing

    @classmethod
    def of(cls, store: Store, run: Run, arm: str | None = None) -> "Result":
        return cls(against_baseline(store, run, arm))

    @property
    def run(self) -> Run:
        return self.pairing.after.run

    @property
    def arm(self) -> Arm:
        return self.pairing.after.arm

    @property
    def is_leading(self) -> bool:
        """Whether this is the arm that the run's conclusion speaks of."""
        return self.arm.name == challenger(self.run).name

    @property
    def verdict(self) -> str:
        arm, baseline = self.arm, self.run.results[0]
        if self.is_leading:
            return self.run.conclusion
        if arm is baseline:
            return f"{arm.name} scores {quality_of(arm):.3f}."
        if arm.verdict is None:
            return f"No verdict for {arm.name}: {obstacle_in(self.run, arm)}."
        return (
            f"{arm.name} is {arm.verdict} {'of' if arm.verdict == 'within noise' else 'than'} the "
            f"baseline: {quality_of(arm):.3f} against {quality_of(baseline):.3f}."
        )

    @property
    def label_metric(self) -> str | None:
        """What quality means, unless it is the mean score."""
        metric = self.pairing.after.metric
        return None if metric.is_mean else str(metric)

    @property
    def is_priced(self) -> bool:
        return savings.is_priced(self.run)

    @property
    def cost_share(self) -> float:
        return savings.cost_share(self.run, self.arm)

    @property
    def payback(self) -> int | None:
        return self.arm.payback if self.arm.verdict in savings.NOT_WORSE else None

    @property
    def floor(self) -> float | None:
        """The lowest quality that is no worse, where that is asked."""
        margin = self.run.job.asked_margin
        return margin and max(0.0, quality_of(self.run.results[0]) - margin)

    @property
    def shown(self) -> list[Arm]:
        return [side.arm for side in self.pairing.sides]

    @property
    def ranked(self) -> list[Arm]:
        return ranked(self.run)

    @property
    def gains(self) -> list[tuple[str, Arm]]:
        return [(arm.name, arm) for arm in self.ranked[1:]]

    @property
    def provenance(self) -> dict[str, str]:
        return provenance(self.run)

    @property
    def by_grader(self) -> dict[str, list[float | None]]:
        names = dict.fromkeys(name for arm in self.shown for name in arm.graders)
        return {name: [arm.graders.get(name) for arm in self.shown] for name in names}

    @property
    def by_tag(self) -> dict[str, list[float | None]]:
        tags = {} if self.pairing.is_private else self.arm.tags
        return {
            f"{tag} ({own.rows:,})": [arm.tags[tag].value for arm in self.shown]
            for tag, own in tags.items()
        }

    @property
    def by_wording(self) -> dict[str, list[float]]:
        scores = enumerate(self.arm.wording.scores if self.arm.wording else [], 1)
        return {f"wording {number} ({own.rows:,})": [own.value] for number, own in scores}

    @cached_property
    def confusion(self) -> Confusion | None:
        """Where there are many labels, those with the most wrong replies."""
        if not self.arm.labels or self.pairing.is_private:
            return None
        table = {gold: Counter(row) for gold, row in self.arm.labels.confusion.items()}
        by_errors = sorted(table, key=lambda gold: table[gold][gold] - table[gold].total())
        golds = sorted(by_errors[:MOST_LABELS])
        given = sum((table[gold] for gold in golds), Counter[str]())
        answers = golds + [answer for answer, _ in given.most_common() if answer not in golds][:3]
        rows = {gold: [table[gold][answer] for answer in answers] for gold in golds}
        if given.keys() - set(answers):
            answers.append("(other)")
            rows = {gold: [*row, table[gold].total() - sum(row)] for gold, row in rows.items()}
        return Confusion(answers, rows, len(table) - len(golds))


def report(store: Store, run: Run) -> str:
    """The result page as one HTML file, which loads nothing and runs no script."""
    style = STYLESHEET.read_text(encoding="utf-8")
    fingerprint = b64encode(sha256(style.encode()).digest()).decode()
    template = environment().get_template("report.html")
    page = template.render(result=Result.of(store, run), style=style, fingerprint=fingerprint)
    return page.encode(errors="replace").decode()


def notebook_view(run: Run) -> str:
    """The report in a frame of its own, so that its styles leave the notebook's alone."""
    if run.status != "complete":
        return f"<p>{escape(run.conclusion)}</p>"
    with Store() as store:
        page = escape(report(store, store.load(run.run_id)))
    return f'<iframe sandbox title="Result" width="100%" height="720" srcdoc="{page}"></iframe>'


def write_report(run_id: str = "latest", out: Path | None = None) -> Path:
    """Write a run's report, by default to RUN.html. It replaces nothing but another report."""
    with Store() as store:
        run = store.load(run_id)
        page = report(store, run)
    out = out or Path(f"{run.run_id}.html")
    if out.is_dir():
        out /= f"{run.run_id}.html"
    if out.is_file() and (old := out.read_bytes()) and SIGNATURE not in old:
        raise PromptliftError(f"{out} exists, and is not a report. Choose another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(page.encode())
    return out
