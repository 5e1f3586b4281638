"""The library words its messages for the command line. This words them for a page."""

import os
import re

from promptlift.models.private import SERVERS_WORDS
from promptlift.paths import home

FIELDS = {
    "algo": "Optimizers",
    "arm": "Arm",
    "base_url": "Server address",
    "budget": "Search budget",
    "budget_cost": "Budget in dollars",
    "budget_tokens": "Budget in tokens",
    "develop": "Develop",
    "expected": "Gold columns",
    "goal": "Goal",
    "grader": "Grader",
    "group": "Group column",
    "header_row": "Header row",
    "input": "Input columns",
    "judge": "Judge",
    "judge_model": "Judge model",
    "keep": "Text to keep",
    "labels": "Labels",
    "limit": "Rows to score",
    "margin": "Margin",
    "max_calls": "Cap on calls",
    "max_cost": "Cap on cost",
    "max_tokens": "Longest reply",
    "metric": "Metric",
    "model": "Model",
    "no_demos": "Instructions only",
    "paraphrases": "Paraphrases",
    "price": "Price",
    "private": "Private",
    "prompt": "Your prompt",
    "proposer_model": "Proposer model",
    "reasoning_effort": "Reasoning effort",
    "repeats": "Repeats",
    "seed": "Seed",
    "sheet": "Sheet",
    "task": "Instruction",
    "technique": "Technique",
    "techniques": "Techniques",
    "timeout": "Timeout",
}
"""What the form calls each option."""

PHRASES = {
    r" The same command resumes it\.": "",
    r"Run the same command later to resume": "Resume it later",
    r"Resume it with the command that began it": "Resume it first",
    r"[Rr]un (the same command|it) again to resume": "Resume it",
    r"Raise --max-tokens, and run again to resume": "Raise --max-tokens in a new run",
    r"run (again to resume|the same command again)": "resume the run",
    r"Add --yes, or cap it with --max-cost, to resume": "Resume it to go on, with a cap or without",
    r"No key is sent to this address\. .*? set\.": "The page sends no key to a typed address. "
    "Choose a server that needs none, or name a hosted model and leave the address empty.",
    r"`runs show` (says why|has the rows)": "The failed rows say why",
    r"fill in the sample that `promptlift verdicts \S+` draws": "use the run's Review tab",
    r"`promptlift verdicts \S+` draws": "The run's Review tab has",
    r"with --judge\.": "with a judge.",
    r" in \S+\. See `promptlift runs`": "",
    r"Name them with --input COLUMN and --expected COLUMN": "Tick the input and gold columns",
    r"Name the right answers with --expected COLUMN": "Tick the column of right answers",
    r"give --header-row 0": "set --header-row to 0",
    r" \(set with --schema\)": "",
    r"Add --techniques, --prompt, --program or --model": "Add a prompt, a technique or a model",
    r"--technique, --prompt or --program": "prompt or technique",
    r"as --prompt or --program": "as --prompt",
    r"--goal (cheaper|quality)": r"the goal \1",
    r"`--program \S+` measures": "the command line can measure",
    r"`--prompt \S+` would": "promptlift would",
    r"as in --price": "in --price, as in",
    r"with --arm baseline": "instead",
    r"run `optimize --no-demos`": "optimize with --no-demos",
    r"(with )?--to (\S*\w)": lambda found: f"{'in ' if found[1] else ''}the {found[2]} form",
    r"\b(a|any) --judge\b": r"\1 judge",
    r"\b(a|own) --(metric|grader)\b": r"\1 \2",
}
FLAG = re.compile(r"(?<![\w-])--([a-z][a-z-]*)")
SETTING = re.compile(r"(?:^|(?<=; ))([a-z_]+)(?:\.\d+)?: (?:Input should)?")
"""How a value that an option refuses is reported."""
COMMAND_LINE_ONLY = {"context", "param", "program", "schema", "tools", "verdicts"}


def in_page_words(message: str) -> str:
    """What a server said stays as it was."""
    parts = SERVERS_WORDS.split(message)
    return "".join(part if at % 2 else reworded(part) for at, part in enumerate(parts))


def reworded(text: str) -> str:
    text = without_folders(text)
    for phrase, instead in PHRASES.items():
        text = re.sub(phrase, instead, text)  # type: ignore[call-overload]
    text = SETTING.sub(setting_in_words, text)
    return re.sub(r"`([^`]*)`", r"\1", FLAG.sub(flag_in_words, text))


def without_folders(text: str) -> str:
    """Files under the home go by their names alone."""
    return re.sub(rf"{re.escape(str(home().absolute()) + os.sep)}([\w.-]+[/\\])*", "", text)


def flag_in_words(flag: re.Match[str]) -> str:
    if (name := flag[1].replace("-", "_")) in FIELDS:
        return f"“{FIELDS[name]}”"
    return f"the command line's option “{flag[1]}”" if name in COMMAND_LINE_ONLY else flag[0]


def setting_in_words(setting: re.Match[str]) -> str:
    if setting[1] not in FIELDS:
        return setting[0]
    return f"“{FIELDS[setting[1]]}”{' should' if setting[0].endswith('should') else ': '}"
