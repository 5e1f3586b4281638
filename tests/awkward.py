"""Texts that templates, shells and parsers act on, and runs whose every part holds them."""

import json

from toy import on, write_rows

import promptlift
from promptlift.programs import Program, Stage
from promptlift.records.store import Store

TEXTS = [
    "css {#top",
    "{{expected}} {{row}} {{ 7*7 }}",
    "{{env.HOME}}",
    "file://x",
    "[bold]x[/] <script> =1+1 package:a:b",
    "{% raw %} a {% endraw %} #} %} }} {{{ {#}",
    "''' \"\"\" \\ \\u007b $& \r\n---\n\x00\u2028\x85 Привет 🙂 ends in a newline\n",
]
INSTRUCTION = "file://x " + " ".join(text.replace(" ", " _ ", 1) for text in TEXTS)
"""It and the demos hold the same marks as the rows, but no row: a shown row is never scored."""
DEMOS = [{"values": {"input": f"{text} {text}"}, "reply": text} for text in TEXTS]
SCHEMA = {
    "type": "object",
    "properties": {"label": {"type": "string", "enum": ["09", "1e3", "no"]}},
    "required": ["label"],
    "additionalProperties": False,
}


def rows_file(folder, texts=TEXTS, **fields):
    fields |= {"split": "test", "graders": ["label_accuracy"]}
    rows = (
        {"id": text, "input": text, "expected": ["09", "1e3"][at % 2], **fields}
        for at, text in enumerate(texts)
    )
    return write_rows(folder, rows)


def program_file(folder, schema=SCHEMA, **stage):
    stages = {"answer": Stage(**{"instruction": INSTRUCTION} | stage)}
    path = folder / "awkward.yaml"
    path.write_text(Program(stages=stages, answer_schema=schema, max_tokens=77).to_yaml(), "utf-8")
    return path


def says_09(body):
    return json.dumps({"label": "09"})


def measure(folder, server, schema=SCHEMA, **stage):
    program = program_file(folder, schema, **stage)
    return promptlift.benchmark(rows_file(folder), program=program, repeats=1, **on(server))


def measure_spans(folder, server, texts):
    """A program that labels capitalised words and numbers, of which only Ann is a person."""
    spans = {"fields": ["people"], "other": "none", "weights": {"shape Aa": 1, "shape 0": 1}}
    rows = write_rows(folder, ({"input": text, "expected": {"people": ["Ann"]}} for text in texts))
    program = program_file(folder, spans=spans)
    return promptlift.benchmark(rows, program=program, repeats=1, **on(server))


def labels_all_as_people(body):
    phrases = body["response_format"]["json_schema"]["schema"]["properties"]
    return json.dumps(dict.fromkeys(phrases, "people"))


def scored_rows(run):
    """Each row of a run, with its first arm's score."""
    with Store() as store:
        scores = store.scores(run.run_id, 0)
        return [(row, scores[at].quality) for at, row in enumerate(store.examples(run.run_id))]


def in_any_order(bodies):
    return sorted(bodies, key=lambda body: json.dumps(body["messages"]))
