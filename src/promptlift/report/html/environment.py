"""The templates, and what they may call."""

from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from promptlift.data.example import as_text
from promptlift.phrasing import counted
from promptlift.report import wording
from promptlift.report.console import excerpt
from promptlift.report.html import charts, content
from promptlift.report.html.diff import prompt_changes
from promptlift.report.html.words import in_page_words

HERE = Path(__file__).parent
STYLESHEET = HERE / "style.css"


def environment(*folders: Path) -> Environment:
    """The shared templates, with those of other folders. Every value is escaped."""
    templates = Environment(
        loader=FileSystemLoader([*folders, HERE / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "answer_text": content.answer_text,
        "as_text": as_text,
        "count": "{:,.0f}".format,
        "counted": counted,
        "dollars": wording.dollars,
        "excerpt": excerpt,
        "in_page_words": in_page_words,
        "interval": wording.interval,
        "isolated": content.isolated,
        "multiple": wording.multiple,
        "number": wording.number,
        "percent": charts.percent,
        "rows_lacking": wording.rows_lacking,
        "spending": wording.spending,
        "when": when,
    }
    templates.globals |= {"charts": charts, "content": content, "prompt_changes": prompt_changes}
    return templates


def when(moment: datetime) -> str:
    return f"{moment.astimezone():%d %b %Y, %H:%M}".lstrip("0")
