"""A check's result, in the terminal and in files."""

from promptlift.report.check.files import Outputs
from promptlift.report.check.terminal import as_record, show_check

__all__ = ["Outputs", "as_record", "show_check"]
