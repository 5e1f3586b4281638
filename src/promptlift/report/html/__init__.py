"""Runs as HTML: the parts that the web page shares with the self-contained report."""

from promptlift.report.html.environment import STYLESHEET, environment
from promptlift.report.html.result import Result, report, write_report

__all__ = ["STYLESHEET", "Result", "environment", "report", "write_report"]
