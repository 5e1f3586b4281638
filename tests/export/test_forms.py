import json
import runpy
import subprocess
import sys

import awkward
import pytest
import yaml
from awkward import DEMOS, INSTRUCTION, TEXTS, in_any_order, says_09, scored_rows
from scripted import error
from toy import cli, on, parity_file, teachable, ticket

import promptlift
from promptlift import PromptliftError
from promptlift.export import FORMS, export_files
from promptlift.programs import Program
from promptlift.records.run import ModelRecord
from promptlift.records.store import Store

ALONE = """
import json, runpy, sys
prompt = runpy.run_path(sys.argv[1])
inputs = json.load(sys.stdin)
assert all(prompt["build_messages"](x) == prompt["build_request"](x)["messages"] for x in inputs)
print(json.dumps([prompt["build_request"](text) for text in inputs]))
"""


def without_rows(stage):
    """`--prompt` refuses a placeholder with the gold's name, and scores no row that it quotes."""
    text = json.dumps(stage, separators=",:")
    return json.loads(text.replace("expected", "wanted").replace(" ", " _ "))


@pytest.fixture
def optimized(tmp_path, serve):
    """A run whose winner has demos."""

    def run(algo="bootstrap", script=teachable, **options):
        options |= on(serve(script))
        return promptlift.optimize(parity_file(tmp_path), algo=algo, repeats=1, **options)

    return run


@pytest.mark.parametrize("stage", [{}, {"demos": DEMOS}, {"demos": DEMOS, "retrieve": 2}])
def test_python_builds_the_measured_requests_with_no_package_in_reach(tmp_path, serve, stage):
    server = serve(says_09)
    source = promptlift.export_run(awkward.measure(tmp_path, server, **stage), "python", tmp_path)
    command = [sys.executable, "-I", "-S", "-c", ALONE, tmp_path / "prompt.py"]
    built = subprocess.check_output(command, input=json.dumps(TEXTS), text=True)
    assert in_any_order(json.loads(built)) == in_any_order(server.requests)
    assert "response_format" in server.requests[0]
    assert ("index_of" in source.files["prompt.py"]) == ("retrieve" in stage)


def test_python_builds_each_inputs_schema_and_reads_its_labels(tmp_path, serve):
    server = serve(awkward.labels_all_as_people)
    run = awkward.measure_spans(tmp_path, server, ["Ann met Bo", "we saw Oslo"])
    promptlift.export_run(run, "python", tmp_path)
    command = [sys.executable, "-I", "-S", "-c", ALONE, tmp_path / "prompt.py"]
    built = subprocess.check_output(command, input='["Ann met Bo", "we saw Oslo"]', text=True)
    assert in_any_order(json.loads(built)) == in_any_order(server.requests)
    read_answer = runpy.run_path(tmp_path / "prompt.py")["read_answer"]
    assert json.loads(read_answer('{"Ann": "people", "Bo": "none"}')) == {"people": ["Ann"]}
    with pytest.raises(PromptliftError, match=r"schema from each input.*--to python"):
        export_files(run, "messages")
    run.dataset.private = True
    with Store() as store:
        store.save(run)
    with pytest.raises(PromptliftError, match=r"private.*words from them"):
        export_files(run, "python")


def test_python_fills_variables(tmp_path, serve):
    server = serve(says_09)
    rows = awkward.rows_file(tmp_path, TEXTS[:2], variables={"tone": "{input}"})
    run = promptlift.benchmark(rows, prompt_text="Be {tone}: {{input}}", repeats=1, **on(server))
    promptlift.export_run(run, "python", tmp_path)
    build = runpy.run_path(tmp_path / "prompt.py")["build_request"]
    built = [build(text, tone="{input}") for text in TEXTS[:2]]
    assert in_any_order(built) == in_any_order(server.requests)


@pytest.mark.parametrize(
    ("form", "name", "stage"),
    [
        ("text", "prompt.txt", {"instruction": "Label {# it #}.\n"}),
        ("text", "prompt.txt", {"instruction": "{input} {{env.X}}", "role": "user", "turns": []}),
        ("messages", "messages.json", without_rows({"instruction": INSTRUCTION, "demos": DEMOS})),
    ],
)
def test_a_pasteable_prompt_loads_back_to_the_same_messages(tmp_path, serve, form, name, stage):
    first, second = serve(says_09), serve(says_09)
    exported = promptlift.export_run(awkward.measure(tmp_path, first, **stage), form, tmp_path)
    promptlift.benchmark(tmp_path / "rows.jsonl", prompt=tmp_path / name, repeats=1, **on(second))
    before, after = ([r["messages"] for r in in_any_order(s.requests)] for s in (first, second))
    assert before == after
    assert "temperature 0, with a limit of 77 tokens, and the answer schema" in exported.notes[-1]
    assert '"1e3"' in exported.files[f"{form}.md"]


@pytest.mark.parametrize(
    ("form", "stage"), [("text", {"instruction": "Greet {name}."}), ("messages", {"demos": DEMOS})]
)
def test_a_prompt_that_would_not_load_back_says_so(tmp_path, serve, form, stage):
    run = awkward.measure(tmp_path, serve(says_09), **stage)
    assert "would read it otherwise" in export_files(run, form).notes[-1]


@pytest.mark.parametrize(
    ("form", "stage", "message"),
    [
        ("text", {"demos": DEMOS}, "several chat messages.*--to messages"),
        ("text", {"demos": DEMOS, "retrieve": 1}, "pool.*--to python"),
        ("messages", {"demos": DEMOS, "retrieve": 1}, "pool.*--to python"),
        ("messages", {"demos": [{"values": {"input": "{input}"}, "reply": ""}]}, "placeholder"),
        ("yaml", {}, "Choose from: promptfoo, text, messages, python, dspy"),
    ],
)
def test_a_form_that_cannot_hold_the_program_names_one_that_can(
    tmp_path, serve, form, stage, message
):
    run = awkward.measure(tmp_path, serve(says_09), **stage)
    with pytest.raises(PromptliftError, match=message):
        export_files(run, form)


def test_several_stages_go_whole_to_dspy_and_only_the_first_to_promptfoo(tmp_path, serve):
    server = serve(says_09)
    rows = awkward.rows_file(tmp_path)
    run = promptlift.benchmark(rows, technique="step-back", repeats=1, concurrency=1, **on(server))
    for form in ("text", "messages", "python"):
        with pytest.raises(PromptliftError, match=r"several calls.*--to dspy"):
            export_files(run, form)
    exported = export_files(run, "promptfoo")
    assert "only its first stage" in " ".join(exported.notes)
    assert "only its first stage" in exported.files["promptfooconfig.yaml"].replace("\n# ", " ")
    assert json.loads(exported.files["prompt.json"])[0] == server.requests[0]["messages"][0]
    promptlift.export_run(run, "dspy", tmp_path)
    assert Program.load(tmp_path / "program.yaml") == run.arm().program


def test_dspy_holds_a_pool_of_awkward_texts(tmp_path, serve):
    run = awkward.measure(tmp_path, serve(says_09), demos=DEMOS, retrieve=2)
    promptlift.export_run(run, "dspy", tmp_path)
    assert promptlift.load_program(tmp_path / "program.yaml").to_program() == run.arm().program


def test_promptfoos_hooks_send_and_score_as_the_run_did(tmp_path, serve):
    server = serve(says_09)
    run = awkward.measure(tmp_path, server, {"$ref": "#/$defs/a", "$defs": {"a": awkward.SCHEMA}})
    files = promptlift.export_run(run, "promptfoo", tmp_path / "out").files
    [provider] = yaml.safe_load(files["promptfooconfig.yaml"])["providers"]
    assert provider["id"] == "file://hooks.py"
    hooks = runpy.run_path(tmp_path / "out" / "hooks.py")
    measured = {body["messages"][-1]["content"]: body for body in server.requests}
    for test, (row, score) in zip(json.loads(files["tests.json"]), scored_rows(run), strict=True):
        assert "{{" not in test["vars"]["row"]
        reply = hooks["call_api"](json.dumps(measured[row.input]["messages"]), provider, test)
        assert server.requests[-1] == measured[row.input]
        assert hooks["get_assert"](reply["output"], test)["score"] == score
        cut_off = test | {"providerResponse": {"finishReason": "length"}}
        assert hooks["get_assert"](reply["output"], cut_off)["score"] == 0
    assert len(server.requests) == 2 * len(TEXTS)


@pytest.mark.parametrize(
    ("kind", "name", "provider"),
    [
        ("embedded", "local/HuggingFaceTB/SmolLM2-360M-Instruct", "file://hooks.py"),
        ("hosted", "anthropic/claude-haiku-4-5", "file://hooks.py"),
        ("hosted", "gemini/gemini-2.5-flash", "file://hooks.py"),
        ("hosted", "azure/gpt-4o", "file://hooks.py"),
        ("hosted", "openrouter/qwen/qwen3-8b", "openai:chat:qwen/qwen3-8b"),
        ("hosted", "groq/llama-3.1-8b-instant", "file://hooks.py"),
        ("compatible", "gpt-5-mini", "file://hooks.py"),
        ("compatible", "qwen", "openai:chat:qwen"),
    ],
)
def test_promptfoos_own_provider_is_used_where_it_is_exact(tmp_path, serve, kind, name, provider):
    run = awkward.measure(tmp_path, serve(says_09))
    run.arm().model = ModelRecord(name=name, kind=kind, identity=name)
    with Store() as store:
        store.save(run)
    text = export_files(run, "promptfoo").files["promptfooconfig.yaml"]
    [chosen] = yaml.safe_load(text)["providers"]
    assert (chosen["id"], chosen["config"]["max_tokens"]) == (provider, 77)


def test_only_a_comparisons_figure_is_called_held_out(tmp_path, serve, optimized):
    run = optimized()
    for form in ("promptfoo", "messages", "python", "dspy"):
        said = export_files(run, form).files[f"{form}.md"]
        assert "bootstrap scored 1.000" in said
        assert "60 held-out rows of parity, with scripted" in said
    assert "baseline scored 0.500" in export_files(run, "text", "baseline").notes[0]
    run = promptlift.benchmark(parity_file(tmp_path), repeats=1, **on(serve(teachable)))
    assert "120 rows of parity" in export_files(run, "text").notes[0]


def test_no_credential_is_exported(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("PROMPTLIFT_API_KEY", "hush-key")
    url = serve(says_09).url.replace("//", "//hush-user:hush-word@")
    run = promptlift.benchmark(awkward.rows_file(tmp_path), model="m", base_url=url, repeats=1)
    for form in FORMS:
        assert "hush" not in str(export_files(run, form))


def test_a_private_dataset_stays_out_of_every_export(optimized):
    run = optimized(private=True)
    for form in FORMS:
        with pytest.raises(PromptliftError, match=r"private.*demos"):
            export_files(run, form)
    with pytest.raises(PromptliftError, match=r"private.*promptlift check"):
        export_files(run, "promptfoo", "baseline")
    for form in ("text", "messages", "python", "dspy"):
        assert "ticket #" not in str(export_files(run, form, "baseline"))


@pytest.mark.parametrize("quote", ["", " Ticket #10# is even."])
@pytest.mark.parametrize("in_memory", [False, True])
def test_a_private_row_that_a_proposer_quoted_is_not_exported(tmp_path, serve, quote, in_memory):
    server = serve(lambda body: teachable(body) + (quote if ticket(body) is None else ""))
    path = parity_file(tmp_path)
    rows = list(map(json.loads, path.read_text().splitlines())) if in_memory else path
    options = {"algo": "native", "private": True, "demos": False, "repeats": 1, **on(server)}
    run = promptlift.optimize(rows, **options)
    path.unlink()
    assert run.winner == "native"
    if quote:
        with pytest.raises(PromptliftError, match="quotes a row"):
            export_files(run, "text")
    else:
        assert "read it before you share it" in " ".join(export_files(run, "text").notes)
    with Store(reveal=True) as store:
        older = store.load(run.run_id)
        older.arm().quotes_a_row = None
        store.save(older)
    with pytest.raises(PromptliftError, match="too old to say"):
        export_files(run, "text")


def test_an_incomplete_run_exports_nothing(tmp_path, serve):
    run = awkward.measure(
        tmp_path, serve(lambda body: error(503, "down", {"Retry-After": "86400"}))
    )
    with pytest.raises(PromptliftError, match="incomplete"):
        export_files(run, "dspy", "awkward")


def test_the_command_replaces_a_file_that_differs_only_by_force(tmp_path, serve):
    awkward.measure(tmp_path, serve(says_09))
    out = tmp_path / "new" / "out"
    command = ("export", "latest", "--to", "python", "--out", out)
    assert cli(*command).code == cli(*command).code == 0
    (out / "prompt.py").write_text("mine")
    (out / "python.md").unlink()
    refused = cli(*command)
    assert (refused.code, "--force" in refused.err) == (2, True)
    assert [path.read_text() for path in out.iterdir()] == ["mine"]
    assert str(out / "prompt.py") in cli(*command, "--force", "--json").json["files"]
    assert "build_messages" in (out / "prompt.py").read_text("utf-8")
