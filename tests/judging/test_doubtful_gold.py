import re

import pytest
from toy import cli, flags, label, on, parity, ticket, write_rows

import promptlift
from promptlift.measure.doubtful import without_doubtful_gold
from promptlift.running.loading import train_side

TOPICS = {
    "billing": "my invoice shows a double charge",
    "shipping": "the parcel went missing with that courier",
    "login": "password reset link has expired",
}
MISLABELLED = {3, 50, 70, 100}


def topic(number):
    return list(TOPICS)[number % 3]


def number_in(text):
    return int(re.search(r"#(\d+)#", text)[1])


@pytest.fixture
def tickets(tmp_path):
    rows = (
        {
            "id": f"t{number}",
            "input": f"{TOPICS[topic(number)]} #{number}#",
            "expected": topic(number + (number in MISLABELLED)),
            "split": "train" if number < 60 else "test",
        }
        for number in range(120)
    )
    return write_rows(tmp_path, rows)


def errs_on_tens(body):
    """Right, but for tickets 1, 11, 21 and so on."""
    number = number_in(body["messages"][-1]["content"])
    return label(topic(number + (number % 10 == 1)))


def test_wrong_labels_are_listed_and_the_models_own_errors_are_not(tickets, serve):
    server = serve(errs_on_tens)
    shown = cli("benchmark", "--dataset", tickets, *flags(server), "--repeats", 1).out
    assert "The gold of 4 rows may be wrong" in shown and "billing, not shipping?" in shown
    doubts = {each.id: each.suggested for each in promptlift.load_run().doubtful_gold}
    assert doubts == {f"t{number}": topic(number) for number in MISLABELLED}
    assert not promptlift.benchmark(tickets, private=True, repeats=1, **on(server)).doubtful_gold


@pytest.mark.parametrize(("second", "listed"), [("Odd or even?", ["t65"]), ("Even or odd?", [])])
def test_where_words_tell_nothing_two_strong_arms_must_agree(tmp_path, serve, second, listed):
    rows = (
        {
            "id": f"t{n}",
            "input": f"ticket #{n}#",
            "expected": parity(n + (n == 65)),
            "split": "test",
        }
        for n in range(50, 90)
    )
    server = serve(lambda body: parity(ticket(body)))
    options = {"prompt_text": ["Even or odd?", second], "repeats": 1, **on(server)}
    run = promptlift.compare(write_rows(tmp_path, rows), **options)
    assert [each.id for each in run.doubtful_gold] == listed


def test_train_rows_reveal_their_wrong_labels_and_a_rare_label_stays(tickets):
    with tickets.open("a") as file:
        file.write(f'{{"input": "{TOPICS["billing"]}!", "expected": "fraud", "split": "train"}}\n')
    train = train_side(promptlift.load_dataset(tickets))
    left_out = {row.id for row in train} - {row.id for row in without_doubtful_gold(train)}
    assert left_out == {"t3", "t50"}


def test_a_wrong_label_is_never_a_demo(tickets, serve):
    options = {"technique": "retrieved-few-shot", "repeats": 1, **on(serve(errs_on_tens))}
    arm = promptlift.benchmark(tickets, **options).arm()
    shown = {number_in(each["input"]) for each in arm.program.demo_values}
    assert shown == set(range(60)) - MISLABELLED
    assert "left out 2 train rows" in arm.search.notes[0]
