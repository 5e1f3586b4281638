"""Rows in memory, conversations, tools and images."""

import base64
import copy
import json
import subprocess
import sys

import pytest

from promptlift import paths
from promptlift.data import load_dataset, values_of
from promptlift.data.reading import ReadOptions, read_examples
from promptlift.errors import PromptliftError

ROWS = [{"text": f"Ticket {n}", "label": "ab"[n % 2], "n": n} for n in range(12)]
PNG = b"\x89PNG\r\n\x1a\n and so on"
URL = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
PART = {"type": "image_url", "image_url": {"url": URL}}


def read(rows, **options):
    return read_examples(rows, ReadOptions(**options)).examples


def turns(*contents):
    roles = ["user", "assistant"] * len(contents)
    return [{"role": role, "content": text} for role, text in zip(roles, contents, strict=False)]


def in_memory(kind):
    import datasets
    import dspy
    import pandas

    return {
        "dicts": lambda: ROWS,
        "generator": lambda: iter(ROWS),
        "examples": lambda: [dspy.Example(**row).with_inputs("text") for row in ROWS],
        "frame": lambda: pandas.DataFrame(ROWS),
        "hub": lambda: datasets.Dataset.from_list(ROWS).class_encode_column("label"),
        "formatted": lambda: datasets.Dataset.from_list(ROWS).with_format("numpy"),
    }[kind]()


@pytest.mark.parametrize("kind", ["dicts", "generator", "examples", "frame", "hub", "formatted"])
def test_rows_in_memory_are_the_dataset_that_their_file_is(load, kind):
    given, filed = load_dataset(in_memory(kind)), load(ROWS)
    assert given.content_hash == filed.content_hash
    assert [row.id for row in given.held_out] == [row.id for row in filed.held_out]
    assert given.examples[3].columns == ROWS[3]


def test_dicts_load_no_library_to_be_told_apart():
    script = (
        "import sys, promptlift; promptlift.load_dataset([{'input': 'a', 'expected': 1}]);"
        "print({'dspy', 'pandas', 'datasets', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_users_rows_are_shared_and_never_changed():
    rows = [{"messages": turns("Hi", "1,5 #### 3"), "image": URL, "more": [n]} for n in range(2)]
    before = copy.deepcopy(rows)
    assert read(rows)[0].columns is rows[0]
    assert rows == before


def test_the_splits_and_classes_of_a_hub_dataset():
    import datasets

    label = datasets.ClassLabel(names=["no", "yes"])
    features = datasets.Features(
        {"text": datasets.Value("string"), "label": label, "all": datasets.List(label)}
    )
    splits = {
        side: datasets.Dataset.from_list([{"text": side, "label": gold, "all": [1, 0]}], features)
        for side, gold in (("train", 1), ("test", -1))
    }
    train, test = read(datasets.DatasetDict(splits))
    assert (train.split, train.expected, train.columns["all"]) == ("train", "yes", ["yes", "no"])
    assert (test.split, test.expected) == ("test", None)


def test_a_missing_cell_of_a_frame_is_no_gold():
    import pandas

    frame = pandas.DataFrame({"text": ["a", "b"], "answer": pandas.array([1, None], "Int64")})
    assert [row.expected for row in read(frame)] == [1, None]


def test_a_frame_from_parquet_keeps_its_conversations(tmp_path):
    import pandas

    pandas.DataFrame([{"messages": turns("pear", "pears")}]).to_parquet(tmp_path / "a.parquet")
    for rows in (tmp_path / "a.parquet", pandas.read_parquet(tmp_path / "a.parquet")):
        assert [(e.values["input"], e.expected) for e in read(rows)] == [(turns("pear"), "pears")]


class Account:
    def __init__(self):
        self.tier = "gold"


def test_a_programs_parameters_name_the_inputs_and_keep_their_types():
    row = {"Question": "a", "k": 3, "account": Account(), "answer": "b", "spare": 1}
    parameters = {"question": True, "k": False, "account": True, "answer": False, "top": False}
    [example] = read([row], parameters=parameters)
    assert example.inputs == {"question": "a", "k": 3, "account": row["account"]}
    assert example.input == 'question: a\nk: 3\naccount: {"tier": "gold"}'
    with pytest.raises(PromptliftError, match="the program needs 'topic'"):
        read([row], parameters={"topic": True})


def test_under_a_users_metric_the_gold_may_be_unclear():
    rows = [{"prompt": "a", "response": "b", "category": "c"}]
    assert read(rows, needs_gold=False)[0].expected is None


@pytest.mark.parametrize("rows", [3, ["a"], {"input": "a"}, []])
def test_what_is_not_rows_is_refused(rows):
    with pytest.raises(PromptliftError, match=r"(?i)give|add"):
        load_dataset(rows)


SYSTEM = {"role": "system", "content": "Be brief."}
CHATS = {
    "openai": {"messages": [SYSTEM, *turns("Hi", "Hello", "pear", "pears")]},
    "evals": {"input": [SYSTEM, *turns("Hi", "Hello", "pear")], "ideal": "pears"},
    "sharegpt": {
        "system": "Be brief.",
        "conversations": [
            {"from": who, "value": text}
            for who, text in zip(
                ["human", "gpt"] * 2, ["Hi", "Hello", "pear", "pears"], strict=True
            )
        ],
    },
    "completion": {
        "prompt": [SYSTEM, *turns("Hi", "Hello", "pear")],
        "completion": turns("", "pears")[1:],
    },
    "gold twice": {
        "messages": [SYSTEM, *turns("Hi", "Hello", "pear", "It is pears.")],
        "expected": "pears",
    },
    "history": {"history": [SYSTEM, *turns("Hi", "Hello")], "question": "pear", "answer": "pears"},
    "pairs": {
        "system": "Be brief.",
        "history": [["Hi", "Hello"]],
        "text": "pear",
        "output": "pears",
    },
}


@pytest.mark.parametrize("form", CHATS)
def test_a_conversation_is_sent_as_turns(load, form):
    [example] = load([CHATS[form]])
    assert example.values["input"] == [SYSTEM, *turns("Hi", "Hello", "pear")]
    assert example.expected == "pears" and "assistant: Hello" in example.input
    assert "pears" not in json.dumps([example.input, example.values, example.inputs])


def test_a_conversation_beside_a_question_may_hold_its_answer(doubt):
    row = {"question": "pear", "answer": "pears", "messages": turns("pear", "pears")}
    assert {"input": ["question"]} in doubt([row])


def test_a_conversation_in_a_cell(load):
    cell = json.dumps(turns("pear", "pears")).replace('"', '""')
    [example] = load(f'messages\n"{cell}"\n', "a.csv")
    assert (example.values["input"], example.expected) == (turns("pear"), "pears")


def test_a_finished_conversation_with_its_own_gold_is_read_as_a_transcript(load):
    [example] = load([{"messages": turns("Hi", "Go away"), "label": "rude"}])
    assert (example.values["input"], example.expected) == ("user: Hi\nassistant: Go away", "rude")


def test_a_dspy_history_stays_itself_for_a_program():
    import dspy

    history = dspy.History(messages=[{"question": "Hi", "answer": "Hello"}])
    row = dspy.Example(history=history, question="pear", reply="pears")
    [example] = read([row.with_inputs("question", "history")])
    assert example.inputs["history"] is history and example.expected == "pears"
    assert example.values["input"] == turns("Hi", "Hello", "pear")
    assert values_of(example.inputs) == example.values


WEATHER = {"name": "weather", "parameters": {"type": "object"}}
CALL = {"name": "weather", "arguments": {"city": "Oslo"}}


@pytest.mark.parametrize("times_encoded", [0, 1, 2])
def test_tool_calls_are_the_gold_and_text_is_no_call(load, times_encoded):
    arguments = CALL["arguments"]
    for _ in range(times_encoded):
        arguments = json.dumps(arguments)
    call = {"id": "1", "type": "function", "function": CALL | {"arguments": arguments}}
    asked = [*turns("Rain?"), {"role": "assistant", "tool_calls": [call]}]
    answered = [
        *asked,
        {"role": "tool", "tool_call_id": "1", "content": "No"},
        *turns("", "Dry")[1:],
    ]
    tools = [{"type": "function", "function": WEATHER}]
    dataset = load([{"messages": each, "tools": tools} for each in (asked, answered)])
    first, second = dataset
    assert (first.expected, second.expected, first.tools) == ([CALL], [], tools)
    assert dataset.headline == "tool_calls"
    _, called, result = second.values["input"]
    assert json.loads(called["tool_calls"][0]["function"]["arguments"]) == CALL["arguments"]
    assert result == {"role": "tool", "content": "No", "tool_call_id": "1"}


def test_sharegpt_tool_turns_get_ids_that_match(load):
    call = ("function_call", json.dumps(CALL))
    said = [
        ("human", "Rain?"),
        call,
        call,
        ("observation", "1"),
        ("observation", "2"),
        ("gpt", "No"),
    ]
    conversation = [{"from": who, "value": text} for who, text in said]
    [example] = load([{"conversations": conversation, "tools": json.dumps([WEATHER])}])
    _, called, *results = example.values["input"]
    assert [call["id"] for call in called["tool_calls"]] == [r["tool_call_id"] for r in results]
    assert example.tools == [{"type": "function", "function": WEATHER}]


def test_tools_count_towards_the_content(load):
    rows = [[{"input": "a", "expected": "b", "tools": [WEATHER | {"name": n}]}] for n in "xy"]
    assert load(rows[0]).content_hash != load(rows[1]).content_hash


def test_an_image_counts_by_its_bytes_however_it_is_given(load, tmp_path):
    import dspy

    (tmp_path / "a.png").write_bytes(PNG)
    [filed] = load("image,question,answer\na.png,What?,cat\n", "a.csv")
    assert filed.values["image"] == [PART] and filed.inputs["image"] == str(tmp_path / "a.png")
    assert filed.values["input"] == [
        {"type": "text", "text": "image:"},
        PART,
        {"type": "text", "text": "question: What?"},
    ]
    assert filed.image_inputs == ["image", "input"]
    for image in (URL, [PART], dspy.Image(URL), tmp_path / "a.png", {"bytes": PNG, "path": None}):
        [given] = read([{"image": image, "question": "What?", "answer": "cat"}])
        assert (given.input, given.values) == (filed.input, filed.values)
    (tmp_path / "a.png").write_bytes(PNG + b"!")
    assert load("image,question,answer\na.png,What?,cat\n", "a.csv").examples[0].id != filed.id


def test_a_pillow_image():
    pillow = pytest.importorskip("PIL.Image")
    [example] = read([{"image": pillow.new("CMYK", (2, 2)), "label": "a"}])
    assert example.values["input"][0]["image_url"]["url"].startswith("data:image/png;base64,")


def test_an_image_beside_a_conversation_goes_where_it_is_marked(load):
    [example] = load([{"image": URL, "messages": turns("<image>\nWhat?", "A cat")}])
    assert example.values["input"] == turns([PART, {"type": "text", "text": "What?"}])


def test_a_stray_file_name_is_text(load):
    rows = [{"text": text, "label": "a"} for text in ("Open a.png", "Hello", "Bye")]
    assert load(rows).examples[0].values["input"] == "Open a.png"


def test_a_strangers_text_never_opens_a_file(tmp_path):
    (path := tmp_path / "a.png").write_bytes(PNG)
    assert values_of({"photo": str(path)})["input"] == str(path)
    assert values_of({"photo": str(path)}, images=["photo"])["input"] == [PART]
    assert values_of({"photo": path})["input"] == [PART]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "line 2: there is no image file 'a.png'"), (b"text", "not a PNG"), (21e6, "limit")],
)
def test_a_bad_image_names_its_line(load, tmp_path, content, message):
    if content:
        (tmp_path / "a.png").write_bytes(content if content == b"text" else bytes(int(content)))
    with pytest.raises(PromptliftError, match=message):
        load("image,label\na.png,cat\n", "a.csv")


@pytest.mark.parametrize("in_a_part", [False, True])
def test_an_upload_names_no_file_on_the_server(tmp_path, in_a_part):
    (image := tmp_path / "a.png").write_bytes(PNG)
    cell = [{"type": "image_url", "image_url": {"url": str(image)}}] if in_a_part else str(image)
    (upload := paths.home() / "uploads" / "upload-1" / "a.jsonl").parent.mkdir(parents=True)
    upload.write_text(json.dumps({"input": cell, "expected": "a"}))
    with pytest.raises(PromptliftError, match="an uploaded file cannot name an image"):
        load_dataset(upload)
