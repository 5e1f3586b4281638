"""A run as Python and notebooks get it."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import PrivateAttr

from promptlift.programs import AnyProgram, UserProgram
from promptlift.programs.base import Attached
from promptlift.records import run as records
from promptlift.records.store import Store

if TYPE_CHECKING:
    import pandas


class Run(records.Run):
    """The record of one run. Its fields are the keys of `--json`."""

    _programs: Attached = PrivateAttr(default=Attached())

    @classmethod
    def of(cls, record: records.Run, programs: list[AnyProgram] | None = None) -> Self:
        """`programs` are those of its arms, with the user's objects still attached."""
        run = cls.model_construct(**dict(record))
        run._programs = Attached(programs)
        return run

    def program(self, arm: str | None = None) -> Any:
        """The winner, or the named arm, as a DSPy module in the state that was measured.

        For your own module it is a new instance of your class, and for a function it is that
        function.

        Example:
            >>> best = promptlift.optimize(rows, program=Rag(), metric=exact).program()
            >>> best(question="Who signs the lease?").answer
        """
        number = self.results.index(self.arm(arm))
        if programs := self._programs.value:
            return as_module(programs[number])
        with Store(reveal=True) as store:
            return as_module(store.load(self.run_id).results[number].program)

    def attached_program(self, arm: str | None = None) -> UserProgram | None:
        """An arm's record, if it is of a user's code that this process still holds."""
        programs = self._programs.value
        program = programs and programs[self.results.index(self.arm(arm))]
        return program if isinstance(program, UserProgram) else None

    def to_pandas(self) -> "pandas.DataFrame":
        """One line for each arm, row and repeat, with its reply, score, reason, tokens and cost.

        Example:
            >>> frame = run.to_pandas()
            >>> frame[frame.quality < 1].groupby("arm").size()
        """
        import pandas

        from promptlift.history.replies import reply_lines

        with Store() as store:
            return pandas.DataFrame(reply_lines(store, self))

    def __repr__(self) -> str:
        return f"<Run {self.run_id}, {self.kind} of {self.dataset.name}. {self.conclusion}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        from promptlift.report.html.result import notebook_view

        return notebook_view(self)


def as_module(program: AnyProgram) -> Any:
    if not isinstance(program, UserProgram):
        from promptlift.programs.techniques import build

        return build(program)
    from promptlift.programs.user_objects import module_of

    return module_of(program)
