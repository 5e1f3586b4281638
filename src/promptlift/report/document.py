"""A Markdown page with its charts, in which text from users and models stays text."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from promptlift.errors import PromptliftError
from promptlift.files import write_whole
from promptlift.report.console import plain

SIGNATURE = "Made by: promptlift run"
"""The start of a page's last line."""
OUR_MARKS = {
    ".md": re.compile(rf"\n{SIGNATURE} .+\s*\Z".encode()),
    ".svg": re.compile(rb'</style>\s*<rect class="page" width="760"'),
}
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
        stem = self.chart_stem(about)
        if f"{stem}.svg" in self.charts:
            stem += f"-{len(self.charts)}"
        self.charts[f"{stem}.svg"] = svg
        words = " ".join(re.findall(r"[\w-]+", about))
        self.blocks.append(f"![{escaped(words)}]({quote(stem)}.svg)")

    def chart_stem(self, about: str) -> str:
        return "-".join([self.name, *re.findall(r"[^\W_]+", about.lower())])[:80]

    def check_room(self, folder: Path, subjects: Iterable[str]) -> None:
        """Refuse a folder where the page, or a chart of these subjects, would replace a file."""
        stems = "|".join(re.escape(self.chart_stem(about)) for about in subjects)
        charts = (path.name for path in folder.glob("*.svg"))
        own = [name for name in charts if re.fullmatch(rf"({stems})(-\d+)?\.svg", name)]
        refuse_to_replace(folder, [f"{self.name}.md", *own])

    def save(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        files = self.charts | {f"{self.name}.md": "\n\n".join(self.blocks) + "\n"}
        refuse_to_replace(folder, files)
        for name, text in files.items():
            write_whole(folder / name, text)
        return folder / f"{self.name}.md"


def refuse_to_replace(folder: Path, names: Iterable[str]) -> None:
    """Only a page or a chart that promptlift wrote may be replaced."""
    paths = (folder / name for name in names)
    if others := [str(path) for path in paths if path.exists() and not is_ours(path)]:
        raise PromptliftError(
            f"The report would replace {', '.join(others)}, which promptlift did not write. "
            "Move that, or choose another folder with --out."
        )


def is_ours(path: Path) -> bool:
    return path.is_file() and bool(OUR_MARKS[path.suffix].search(path.read_bytes()))
