"""The flow of every technique that neither branches nor loops."""

from promptlift.programs.techniques.module import Technique


class Chain(Technique):
    """Call each stage once, in order. A later stage names an earlier one to see its reply."""

    def solve(self, input: str) -> str:
        replies: dict[str, str] = {}
        for name, stage in self.program.stages.items():
            wanted = {earlier: replies[earlier] for earlier in replies.keys() & stage.placeholders}
            replies[name] = getattr(self, name)(**dict(sorted(wanted.items()))).output
        return replies[self.program.last_stage]
