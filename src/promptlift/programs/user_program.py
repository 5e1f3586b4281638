"""A user's own DSPy module or function as a program: where its code is, and its state."""

from typing import Any, Literal, Self

from promptlift.programs.base import BaseProgram, holding


class UserProgram(BaseProgram):
    """The object itself is attached while the process lasts. The record can load it again."""

    format: Literal[2] = 2
    technique: Literal["module", "function"]
    source: str
    """`FILE.py:NAME`."""
    code_hash: str
    settings_hash: str = ""
    """Of the plain values that the module was built with, such as a retriever's `k`."""
    adapter: str | None = None
    """The DSPy adapter that was configured, if any."""
    state: dict[str, dict[str, Any]] = {}
    """Each predictor's instructions and demos, as DSPy's `dump_state` gives them."""
    keep: dict[str, list[str]] = {}
    """For a predictor, the texts that every rewording of its instruction holds word for word."""

    @property
    def name(self) -> str:
        return self.source.rpartition(":")[2].rpartition(".")[2]

    @property
    def likely_calls(self) -> int:
        """For a row: one for each predictor. Only its code knows the real number."""
        return max(1, len(self.state))

    @property
    def instructions(self) -> dict[str, str]:
        states = self.state.items()
        return {
            name: own["signature"]["instructions"] for name, own in states if "signature" in own
        }

    @property
    def demo_values(self) -> list[dict[str, Any]]:
        return [demo for own in self.state.values() for demo in own.get("demos", ())]

    def kept(self, name: str) -> list[str]:
        return self.keep.get(name, [])

    def with_instruction(self, name: str, instruction: str) -> Self:
        instructions = holding(instruction, self.kept(name))
        signature = self.state[name]["signature"] | {"instructions": instructions}
        return self.changed(state=self.state | {name: self.state[name] | {"signature": signature}})

    def with_demos(self, demos: dict[str, list[dict[str, Any]]]) -> Self:
        """With these demos in place of those of the named predictors."""
        changed = {name: self.state[name] | {"demos": own} for name, own in demos.items()}
        return self.changed(state=self.state | changed)

    def keeping(self, name: str, texts: list[str]) -> Self:
        keep = list(dict.fromkeys(self.kept(name) + texts))
        return self.changed(keep=self.keep | {name: keep})
