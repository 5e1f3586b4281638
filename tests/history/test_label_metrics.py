"""A metric that is no mean drives every verdict."""

import pytest
from toy import cli, flags, label, on, ticket, write_rows

import promptlift
from promptlift.history.pairing import compare_runs
from promptlift.records.store import Store


def truth(number):
    return "fraud" if number % 20 == 0 else "fine"


def careful_if_told(body):
    """Finds all fraud, at the price of as many false alarms, if it is told to look."""
    is_told = "Look" in body["messages"][0]["content"]
    return label("fraud" if is_told and ticket(body) % 10 == 0 else "fine")


@pytest.fixture
def rows(tmp_path):
    rows = (
        {"input": f"ticket #{n}#", "expected": truth(n), "split": "test" if n >= 40 else "train"}
        for n in range(440)
    )
    return write_rows(tmp_path, rows)


@pytest.mark.parametrize(
    ("metric", "figures", "verdict"),
    [
        (None, [0.95, 0.95], "within noise"),
        ("recall:Fraud", [0, 1], "better"),
        ("precision:fraud", [0, 0.5], "better"),
        ("macro_f1", [0.95 / 1.95, (2 / 3 + 36 / 37) / 2], "better"),
    ],
)
def test_in_a_run_and_on_the_leaderboard(rows, serve, metric, figures, verdict):
    options = {"metric": metric, "repeats": 1, **on(serve(careful_if_told))}
    run = promptlift.compare(rows, prompt_text=["Guess.", "Look."], **options)
    assert [arm.quality.value for arm in run.results] == pytest.approx(figures)
    assert run.results[1].verdict == verdict
    is_noted = "baseline never gives the label, so its precision counts as 0." in run.notes
    assert is_noted == (metric == "precision:fraud")
    (board,) = promptlift.leaderboard()
    assert [place.tied for place in board.entries] == [verdict != "better"] * 2


def test_across_runs(rows, serve):
    options = {"metric": "recall:fraud", "repeats": 1, **on(serve(careful_if_told))}
    runs = [promptlift.benchmark(rows, prompt_text=text, **options) for text in ("Look.", "Guess.")]
    with Store() as store:
        pairing = compare_runs(store, [run.run_id for run in runs])
        assert (pairing.qualities, pairing.comparison.verdict) == ((1, 0), "worse")


@pytest.mark.parametrize("metric", ["recall:fraud", "precision:fraud", "macro_f1"])
def test_a_check_sees_a_rare_label_go(rows, serve, tmp_path, metric):
    server, file = serve(lambda body: label(truth(ticket(body)))), tmp_path / "reference.json"
    check = ("check", "--dataset", rows, "--metric", metric, "--repeats", 1, *flags(server))
    assert cli(*check, "--floor", 0.9, "--save", file).code == 0
    assert "fine" not in file.read_text()
    assert cli(*check, "--against", file).code == 0
    server.script = lambda body: label("fine")
    done = cli(*check, "--floor", 0.9, "--against", file, "--json")
    assert [each["passed"] for each in done.json["criteria"]] == [False, False]


@pytest.mark.parametrize(
    "golds", [["Refund", "refund", "other"], [{"label": "a"}] * 2 + [{"label": "b"}]]
)
def test_a_label_is_one_however_its_gold_is_written(tmp_path, serve, golds):
    rows = ({"input": f"ticket #{n}#", "expected": golds[n % 3]} for n in range(30))
    first = "refund" if golds[0] == "Refund" else "a"
    options = {"grader": "label_accuracy", "repeats": 1, **on(serve(lambda body: label(first)))}
    labels = promptlift.benchmark(write_rows(tmp_path, rows), **options).arm().labels
    assert len({*labels.confusion, *(key for row in labels.confusion.values() for key in row)}) == 2
    assert labels.macro_f1 == pytest.approx(0.4)
