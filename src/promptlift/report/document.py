"""A Markdown page with its charts, in which text from users and models stays text."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from promptlift.report.console import plain

MARKUP = re.compile(
    r"""[\\`*<>|~$&] | (?<![^\W_])_ | _(?![^\W_])  # code, emphasis, HTML, tables and maths
      | (?<=\])[(:\[] | !(?=\[) | (?<=!)\[  # links and images
      | (?<!\w)@ | \#(?=\d)  # what a forge reads as a mention or a reference
      | ^[#+=-](?!\d|$) | \#$  # headings and lists""",
    re.VERBOSE,
)


def escaped(text: object) -> str:
    """On one line, and with no mark that Markdown or HTML would act on."""
    line = plain(" ".join(str(text).split()))
    return MARKUP.sub(lambda found: {"<": "&lt;"}.get(found[0], "\\" + found[0]), line)


class Document:
    def __init__(self, name: str) -> None:
        self.name = name
        self.blocks: list[str] = []
        self.charts: dict[str, str] = {}

    def heading(self, text: str, level: int = 2) -> None:
        self.blocks.append(f"{'#' * level} {escaped(text)}")

    def prose(self, text: str) -> None:
        self.blocks += [escaped(each) for each in re.split(r"\n\s*\n", text) if each.strip()]

    def bullets(self, lines: Iterable[str]) -> None:
        if block := "\n".join(f"- {escaped(line)}" for line in dict.fromkeys(lines)):
            self.blocks.append(block)

    def table(self, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        head, *body = (f"| {' | '.join(map(escaped, row))} |" for row in (headers, *rows))
        self.blocks.append("\n".join([head, "|" + "---|" * len(headers), *body]))

    def chart(self, about: str, svg: str) -> None:
        stem = "-".join([self.name, *re.findall(r"[^\W_]+", about.lower())])[:80]
        if f"{stem}.svg" in self.charts:
            stem += f"-{len(self.charts)}"
        self.charts[f"{stem}.svg"] = svg
        words = " ".join(re.findall(r"[\w-]+", about))
        self.blocks.append(f"![{escaped(words)}]({quote(stem)}.svg)")

    def save(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        page = {f"{self.name}.md": "\n\n".join(self.blocks) + "\n"}
        for name, text in (self.charts | page).items():
            (folder / name).write_text(text, encoding="utf-8")
        return folder / f"{self.name}.md"
