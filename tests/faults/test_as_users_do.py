"""Files, options and servers as they come in real use."""

import json
import os
import re
import subprocess
import sys

import pytest
from scripted import error
from toy import cli, flags, label, on, parity, parity_file, teachable, ticket, write_rows

import promptlift
from promptlift import PromptliftError


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def last_number(body):
    return int(["0", *re.findall(r"#(\d+)#", body["messages"][-1]["content"])][-1])


def test_arms_that_were_not_held_alike_get_no_verdict(tmp_path, serve):
    def script(body):
        if body["model"] == "strict":
            return label(parity(ticket(body)))
        return error(400, "response_format is unavailable") if "response_format" in body else "Hm."

    rows, options = parity_file(tmp_path), {"model": ["loose", "strict"], "repeats": 1}
    run = promptlift.compare(rows, base_url=serve(script).url, **options)
    assert (run.winner, run.results[1].verdict) == ("baseline@loose", None)
    assert cli("report", "latest", "--out", tmp_path / "report.html").code == 0
    assert "No verdict" in run.conclusion
    assert any("--prompt" in note for note in run.notes)
    alike = promptlift.compare(rows, base_url=serve(script).url, prompt_text="Label.", **options)
    assert alike.winner == "baseline@strict"


def test_a_server_that_refuses_a_list_at_the_root_runs_every_arm_alike(tmp_path, serve):
    def script(body):
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        if schema and schema["type"] != "object":
            return error(400, "Invalid schema for response_format 'answer': must be an object.")
        return json.dumps([f"tag{last_number(body)}"])

    lines = (f'#{n}# tag{n},"[""tag{n}""]"\n' for n in range(20))
    rows = saved(tmp_path / "tagged.csv", "text,tags\n" + "".join(lines))
    run = promptlift.compare(rows, technique="re-reading", repeats=1, **on(serve(script)))
    assert [(arm.unconstrained, arm.quality.value) for arm in run.results] == [(True, 1)] * 2
    assert run.results[1].verdict == "within noise"


def test_a_saved_program_takes_the_enforcement_of_the_prompt_that_it_meets(tmp_path, serve):
    rows, server = parity_file(tmp_path), serve(teachable)
    found = promptlift.optimize(rows, algo="bootstrap", repeats=1, **on(server))
    server.requests.clear()
    program = found.program_path(found.arm())
    promptlift.compare(rows, prompt_text="Label it.", program=program, limit=2, **on(server))
    assert ["response_format" in body for body in server.requests] == [False] * 12


def test_a_result_says_what_one_answer_would_score_on_its_own_rows(tmp_path, serve):
    rows = [{"input": f"#{n}#", "expected": "rare" if n % 20 == 0 else "usual"} for n in range(200)]
    command = ["--dataset", write_rows(tmp_path, rows), *flags(serve(lambda body: "usual"))]
    run = cli("benchmark", *command, "--limit", 33, "--repeats", 1, "--json").json
    quality = run["results"][0]["quality"]["value"]
    assert run["constant_score"] == {"value": pytest.approx(quality), "answer": "usual"}
    assert any("always giving it scores 0.95" in note for note in run["notes"])


@pytest.mark.parametrize("algo", ["mipro", "gepa", "bootstrap"])
def test_columns_may_have_names_that_python_or_dspy_has_taken(tmp_path, serve, algo):
    columns = ["from", "output", "self", "instructions", "column_from"]
    lines = (f"a{n},b{n},c{n},d{n},#{n}#,{parity(n)}\n" for n in range(24))
    rows = saved(tmp_path / "mail.csv", ",".join([*columns, "label\n"]) + "".join(lines))
    turn = "Mail: " + " ".join(f"{{{name}}}" for name in columns)
    prompt = json.dumps(
        [{"role": "system", "content": "Label."}, {"role": "user", "content": turn}]
    )
    server = serve(lambda body: "even")
    options = {"prompt_text": prompt, "algo": algo, "budget": 30, "repeats": 1, **on(server)}
    assert promptlift.optimize(rows, input=columns, **options).status == "complete"
    sent = (turn["content"] for body in server.requests for turn in body["messages"])
    mails = [text for text in sent if text.startswith("Mail: ")]
    assert mails
    assert all(re.fullmatch(r"Mail: a(\d+) b\1 c\1 d\1 #\1#", mail) for mail in mails)


def test_rows_with_one_input_keep_their_own_schemas_in_a_search(tmp_path, serve):
    def row(number, key):
        schema = {"type": "object", "properties": {key: {"type": "string"}}}
        side = "test" if number else "train"
        fields = {"expected": {key: "x"}, "response_schema": schema, "split": side}
        return {"input": f"#{number}#", **fields}

    def script(body):
        keys = body["response_format"]["json_schema"]["schema"]["properties"]
        return json.dumps(dict.fromkeys(keys, "x"), separators=(",", ":"))

    rows = write_rows(tmp_path, [row(number, key) for number in (0, 1) for key in "ab"])
    run = promptlift.optimize(rows, algo="bootstrap", repeats=1, **on(serve(script)))
    demos = run.results[1].program.stages["answer"].demos
    assert sorted(demo["reply"] for demo in demos) == ['{"a":"x"}', '{"b":"x"}']


def test_a_check_refuses_scores_from_before_its_grader_was_edited(tmp_path, serve):
    code = "import promptlift\nBAR = 1\n@promptlift.grader\ndef own(output):\n    return BAR\n"
    file = saved(tmp_path / "own.py", code)
    promptlift.benchmark(parity_file(tmp_path, 12), grader=file, **on(serve(teachable)))
    saved(file, code.replace("\n", "\r\n"))
    assert promptlift.check(against="latest").passed
    saved(file, code.replace("BAR = 1", "BAR = 0.5"))
    with pytest.raises(PromptliftError, match="graded differently"):
        promptlift.check(against="latest")


def test_options_may_be_python_values(tmp_path, serve):
    rows = write_rows(tmp_path, [{"input": f"#{n}#", "expected": n % 3} for n in range(9)])
    server = serve(lambda body: str(last_number(body) % 3))
    schema = {"type": "object", "properties": {"rank": {"enum": [0, 1, 2]}}}
    assert promptlift.benchmark(rows, dry_run=True, **on(server)).calls == 27
    assert promptlift.check(rows, floor=1, dry_run=True, **on(server)).calls == 27
    assert server.requests == []
    for options in ({"labels": [0, 1, 2]}, {"schema": schema, "no_cache": True}):
        assert promptlift.benchmark(rows, **options, **on(server)).arm().quality.value == 1
    assert server.requests[-1]["response_format"]["json_schema"]["schema"] == schema
    assert promptlift.load_dataset(rows, schema=schema).task.answer_schema == schema


def test_a_label_in_a_list_may_hold_a_comma(tmp_path, serve):
    labels = ["Food, drink", "Travel"]
    rows = write_rows(tmp_path, [{"input": name, "expected": name} for name in labels])
    server = serve(lambda body: body["messages"][-1]["content"])
    run = promptlift.benchmark(rows, labels=labels, **on(server))
    assert (run.dataset.task.labels, run.arm().quality.value) == (labels, 1)


def test_python_mistakes_name_their_fix(tmp_path, serve):
    rows, options = parity_file(tmp_path), on(serve(teachable))
    with pytest.raises(PromptliftError, match="task to load_dataset"):
        promptlift.benchmark(promptlift.load_dataset(rows), task="Label it.", **options)
    with pytest.raises(PromptliftError, match="prompt_text"):
        promptlift.benchmark(rows, prompt="Label it.\n" * 100, **options)


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("\ufeffLabel it.\r\nBe brief.", ["Label it.\nBe brief.", "q"]),
        ('Give {"label": "a"} for {input}', ['Give {"label": "a"} for q']),
        ('[{"label": "a"}] is the form.', ['[{"label": "a"}] is the form.', "q"]),
    ],
)
def test_a_prompt_file_is_sent_as_written(tmp_path, serve, text, sent):
    rows, server = write_rows(tmp_path, [{"input": "q", "expected": "a"}]), serve(lambda body: "a")
    promptlift.benchmark(rows, prompt=saved(tmp_path / "prompt.txt", text), **on(server))
    assert [turn["content"] for turn in server.requests[0]["messages"]] == sent


@pytest.mark.parametrize(
    ("text", "fix"), [("text;label\r\nCafé;a\r\n", "CSV UTF-8"), ("text\none\ntwo\n", "--expected")]
)
def test_a_file_that_cannot_be_scored_names_its_fix(tmp_path, serve, text, fix):
    rows = saved(tmp_path / "rows.csv", text, "cp1252")
    done = cli("benchmark", "--dataset", rows, *flags(serve(teachable)))
    assert (done.code, fix in done.err) == (2, True)


def test_output_survives_a_code_page_that_lacks_the_labels(tmp_path, serve):
    rows = write_rows(tmp_path, [{"input": f"#{n}#", "expected": "請求"} for n in range(6)])
    command = ["benchmark", "--dataset", rows, *flags(serve(lambda body: "請求"))]
    done = subprocess.run(
        [sys.executable, "-m", "promptlift", *command],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert (done.returncode, b"baseline scores 1.000" in done.stdout) == (0, True)


def test_a_date_in_a_task_file_stays_as_typed(tmp_path, serve):
    write_rows(tmp_path, [{"input": "When?", "expected": "2024-05-01"}])
    schema = "{type: object, properties: {day: {enum: [2024-05-01, 2024-13-45]}}}"
    task = saved(tmp_path / "task.yaml", f"rows: rows.jsonl\nanswer_schema: {schema}")
    run = promptlift.benchmark(task, **on(serve(lambda body: '{"day": "2024-05-01"}')))
    assert (run.dataset.task.labels, run.arm().quality.value) == (["2024-05-01", "2024-13-45"], 1)


@pytest.mark.parametrize(
    ("stages", "cause"),
    [
        ("{solve: {gives: notes}, answer: {}}", "cannot be called 'solve'"),
        ("{program: {gives: notes}, answer: {}}", "cannot be called 'program'"),
        ("{answer: {retrieve: 1, demos: [{values: {}, reply: a}]}}", "needs an `input`"),
    ],
)
def test_a_program_that_cannot_run_names_its_fault(tmp_path, serve, stages, cause):
    program = saved(tmp_path / "program.yaml", f"stages: {stages}")
    with pytest.raises(PromptliftError, match=cause):
        promptlift.benchmark(parity_file(tmp_path), program=program, **on(serve(teachable)))
