"""Messages, long texts, conversations, images and tool calls, as the page shows them."""

import re

import pytest
from scripted import calling
from toy import on, write_rows
from visitor import words

import promptlift
from promptlift.paths import PACKAGE, home
from promptlift.report.html.words import in_page_words

PIXEL = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8Dw"
    "HwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
NOT_REACHED_FROM_THE_PAGE = re.compile(r"--(from|config|split|rows|out|force|save|judge \{path)")


def test_every_flag_that_the_library_names_has_words_on_the_page():
    folders = [
        "data",
        "export",
        "measure",
        "models",
        "optimizers",
        "programs",
        "records",
        "running",
    ]
    files = (path for folder in folders for path in (PACKAGE / folder).rglob("*.py"))
    lines = (line for path in files for line in path.read_text("utf-8").splitlines())
    messages = [line for line in lines if '"' in line and not re.search('"""|#', line)]
    left = (in_page_words(NOT_REACHED_FROM_THE_PAGE.sub("", each)) for each in messages)
    assert [each.strip() for each in left if re.search(r"[ `]--[a-z]", each)] == []


@pytest.mark.parametrize(
    ("message", "worded"),
    [
        (
            "Raise --max-tokens. `runs show` says why.",
            "Raise “Longest reply”. The failed rows say why.",
        ),
        (
            "`text` cannot hold it. Export it with --to dspy.",
            "text cannot hold it. Export it in the dspy form.",
        ),
        (
            "It said: “use --model `x`”. Check --model.",
            "It said: “use --model `x`”. Check “Model”.",
        ),
        ("{home}/uploads/upload-1/a.csv: it is empty.", "a.csv: it is empty."),
    ],
)
def test_a_message_is_in_the_pages_own_words(message, worded):
    assert in_page_words(message.format(home=home())) == worded


def test_a_long_prompts_unchanged_lines_and_a_long_input_are_folded(client, serve, tmp_path):
    old = [f"Rule {n}." for n in range(62)]
    new = [*old[:54], "A new rule.", *old[55:]]
    rows = write_rows(
        tmp_path, [{"input": f"{n} word " * 6000, "expected": n % 2} for n in range(6)]
    )
    prompts = ["\n".join(old), "\n".join(new)]
    promptlift.compare(rows, prompt_text=prompts, repeats=1, **on(serve(lambda body: "1")))

    def unfolded(address):
        return re.sub(r"(?s)</summary>.*?</details>", "", client.get(address).text)

    assert re.findall(r"Rule (\d+)", unfolded("/runs/latest")) == ["52", "53", "54", "55", "56"]
    assert "52 unchanged lines" in unfolded("/runs/latest/report.html")
    assert unfolded("/runs/latest/rows/0").partition("Gold")[0].count("word") < 200


def test_right_to_left_text_keeps_its_own_direction(client, serve, tmp_path):
    rows = write_rows(tmp_path, [{"input": str(n), "expected": "نعم"} for n in range(6)])
    options = {"prompt_text": "أجب الآن", "labels": "نعم,لا", "repeats": 1}
    promptlift.benchmark(rows, **options, **on(serve(lambda body: "لا")))
    page = client.get("/runs/latest").text
    assert '<div dir="auto"><bdi>system:</bdi> أجب الآن</div>' in page
    assert re.findall("<bdi>&#34;(.*?)&#34;</bdi>", page)[:2] == ["نعم", "لا"]


def test_a_conversation_shows_its_turns_images_and_tool_calls(client, serve, tmp_path):
    image = {"type": "image_url", "image_url": {"url": PIXEL}}
    elsewhere = {"type": "image_url", "image_url": {"url": "https://images.example/a.png"}}
    turns = [
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "content": "How can I help?"},
        {"role": "user", "content": [{"type": "text", "text": "Where is it?"}, image, elsewhere]},
    ]
    row = {"input": turns, "expected": {"name": "find", "arguments": {"city": "Oslo"}}}
    row["tools"] = [{"name": "find", "parameters": {"type": "object"}}]
    server = serve(lambda body: calling("find", {"city": "Rome"}))
    promptlift.benchmark(write_rows(tmp_path, [row]), repeats=1, **on(server))
    page = client.get("/runs/latest/rows/0")
    assert "Input user Hello assistant How can I help? user Where is it? [image at" in words(page)
    assert 'Gold tool call find {"city": "Oslo"} baseline 0.00 tool call find' in words(page)
    assert re.findall(r'<img src="([^"]*)', page.text) == [PIXEL, PIXEL]
    listed = words(client.get("/runs/latest/rows"))
    assert '(turn 3) Where is it?[image][image] find({"city": "Oslo"})' in listed


def test_a_dspy_program_shows_each_predictors_calls_and_changes(client, serve):
    import dspy
    import dspy_toy

    class Parity(dspy.Module):
        def __init__(self):
            self.read = dspy.Predict("ticket -> digit")
            self.classify = dspy.Predict("ticket, digit -> label")

        def forward(self, ticket):
            return self.classify(ticket=ticket, digit=self.read(ticket=ticket).digit)

    options = {"program": Parity(), "algo": "bootstrap", "budget": 30, "repeats": 1}
    with dspy.context(adapter=dspy.XMLAdapter()):
        promptlift.optimize(dspy_toy.tickets(16), **options, **on(serve(dspy_toy.teachable)))
    calls = re.findall(r"Messages of predictor (\w+)", client.get("/runs/latest/rows/0").text)
    assert len(set(calls)) == 2
    result = client.get("/runs/latest").text
    assert re.search(rf"(?s)># {calls[1]}<.*<ins [^>]*><bdi>demo:", result)
    assert "lacks its rows; its program" in words(client.get("/runs/latest/edit"))
