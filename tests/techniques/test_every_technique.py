"""What holds of all techniques, and the command that lists them."""

import json
import random
import re

import dspy
import pytest
from scripted import completion, error, in_turn
from staged import TASK, reasoned, schema_of, step
from toy import HINT, cli, flags, on, parity, parity_file

import promptlift
from promptlift.measure.runner import Runner
from promptlift.models.call import Reply
from promptlift.programs import Attempt, from_technique, technique_names, template
from promptlift.programs.library import LITERATURE, expand_techniques
from promptlift.programs.techniques import build

FOR_ANY_TASK = expand_techniques(["all"])
JUNK = [
    *("", " ", "null", "[]", "{", '{"a": "\\', "[[1], {}, null]", "<think>", "```", "{input}"),
    *("Answer: 3", "Answer: 4", "Answer: 1e999", "a\nb\nc\nd\ne", "\x00\ud800", "Action: x[]"),
    '{"questions": 3, "points": [[], ""], "verdict": [], "good": null, "feedback": {}}',
    '{"thought": null, "action": {"tool": ["calculator"], "arguments": 1}}',
    '{"thought": 1, "action": {"tool": "calculator", "arguments": [1]}}',
    '{"action": {"tool": "word_count", "arguments": {"1": NaN}}}',
    '{"reasoning": null, "answer": null}',
]


@pytest.fixture(scope="module")
def datasets():
    names = ["agents", "entity-extraction", "support-classification", "translation"]
    return list(map(promptlift.load_dataset, names))


@pytest.mark.parametrize("technique", FOR_ANY_TASK)
def test_no_reply_makes_a_technique_raise_or_pass_its_cap(technique, datasets):
    chance = random.Random(0)

    def complete(request):
        return Reply(chance.choice(JUNK), chance.choice(["stop"] * 6 + ["length", "refused"]))

    for dataset in datasets:
        program = from_technique(technique, dataset)
        run = Runner(program, complete, dataset)
        for row in chance.choices(dataset.examples, k=15):
            outcome = run(row)
            assert 0 <= outcome.quality <= 1
            assert 1 <= len(outcome.calls) <= program.most_calls
            for call in outcome.calls:
                stage = program.stages[call.stage]
                assert dataset.task.instruction in call.request.messages[0]["content"]
                own = stage.reworded("").placeholders - {"input"}
                assert own <= call.values.keys()


@pytest.mark.parametrize("technique", FOR_ANY_TASK)
def test_each_stage_is_a_predictor_and_the_answer_is_held_to_the_schema(technique, datasets):
    dataset = datasets[1]
    program = from_technique(technique, dataset)
    assert [name for name, _ in build(program).named_predictors()] == list(program.stages)
    attempt = Attempt.at(dataset.examples[0], program)
    schema = attempt.request(program.stages[program.last_stage], attempt.row).schema
    assert dataset.task.answer_schema in (schema, schema["properties"].get("answer"))


def test_every_published_technique_cites_its_paper():
    assert len(LITERATURE) == 13
    for name in set(FOR_ANY_TASK) - {"direct"}:
        assert re.search(r"arXiv:\d{4}\.\d{5}$", template(name).paper)
        assert template(name).description


def learner(body):
    """Plays any stage. It answers `even`, until it is shown a demo or the hint that it proposes."""
    fields = (schema_of(body) or {}).get("properties", {})
    system, asked = body["messages"][0]["content"], body["messages"][-1]["content"]
    if not {"label", "answer"} & fields.keys():
        if "action" in fields:
            return step("finish")
        if {"questions", "points"} & fields.keys():
            return '{"questions": ["Which digit?"]}'
        return f"Label the ticket. {HINT}"
    number = int(re.findall(r"#(\d+)#", asked)[-1])
    is_taught = len(body["messages"]) > 2 or HINT in system
    answer = {"label": parity(number) if is_taught else "even"}
    return reasoned(f"{number} is under 900", answer) if "answer" in fields else json.dumps(answer)


@pytest.mark.parametrize(
    ("technique", "algo"),
    [
        ("chain-of-verification", "native"),
        ("least-to-most", "mipro"),
        ("zero-shot-cot", "gepa"),
        ("react", "bootstrap"),
        ("backward-check", "bootstrap"),
    ],
)
def test_optimizers_improve_techniques_that_branch_and_loop(serve, tmp_path, technique, algo):
    options = {"technique": technique, "algo": algo, "limit": 10, "repeats": 1, "task": TASK}
    run = promptlift.optimize(parity_file(tmp_path), **options, **on(serve(learner)))
    baseline, found = run.results
    assert found.search.calls <= 300
    assert found.program.flow == template(technique).flow
    assert found.quality.value == 1 > baseline.quality.value


def test_a_loaded_program_votes_as_it_did_when_measured(serve, tmp_path, datasets):
    path = tmp_path / "votes.yaml"
    path.write_text(from_technique("self-consistency", datasets[0]).to_yaml())
    server = serve(in_turn("7", "7", "It is 42.", "42 pens", "So, 42"))
    lm = dspy.LM("hosted_vllm/scripted", api_base=server.url, api_key="none", cache=False)
    with dspy.context(lm=lm):
        assert promptlift.load_program(path)(input="How many?").output == "It is 42."


def test_a_flow_names_the_stages_that_a_file_lacks(tmp_path):
    (tmp_path / "own.yaml").write_text("flow: skeleton\nstages: {answer: {}}")
    with pytest.raises(promptlift.PromptliftError, match="Add: outline, expand"):
        promptlift.load_program(tmp_path / "own.yaml")


def measured(*arguments):
    listed = cli("techniques", "--json", *arguments).json
    assert [each["name"] for each in listed] == technique_names()
    assert all((each["status"] == "prior only") == (not each["quality"]) for each in listed)
    return {each["name"]: each["quality"]["value"] for each in listed if each["quality"]}


def test_a_figure_is_listed_only_for_its_model_and_dataset_version(serve, tmp_path):
    server, rows = serve(learner), parity_file(tmp_path)
    options = {"repeats": 1, **on(server)}
    promptlift.compare(rows, techniques="re-reading,retrieved-few-shot", **options)
    promptlift.optimize(rows, technique="step-back", algo="bootstrap", budget=40, **options)
    sent = len(server.requests)
    figures = {"direct": 0.5, "re-reading": 0.5, "retrieved-few-shot": 1}
    assert measured("--dataset", rows, *flags(server)) == measured("--dataset", rows) == figures
    assert "measured: 0.500" in cli("techniques", "--dataset", rows).out
    assert measured() == measured("--dataset", rows, "--model", "another") == {}
    assert measured("--dataset", parity_file(tmp_path, 122)) == {}
    assert len(server.requests) == sent


def test_a_run_that_did_not_finish_measures_nothing(serve, tmp_path):
    server = serve(in_turn(completion('{"label": "odd"}'), error(401, "No.")))
    rows = parity_file(tmp_path)
    assert cli("benchmark", "--dataset", rows, *flags(server)).code
    assert measured("--dataset", rows) == {}
