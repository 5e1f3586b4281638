"""A metric that is not a mean, from the command line to the verdict."""

import pytest
from toy import HINT, cli, flags, label, on, ticket, write_rows

import promptlift


def truth(number):
    return "fraud" if number % 20 == 0 else "fine"


@pytest.fixture
def payments(tmp_path):
    return write_rows(
        tmp_path, ({"input": f"ticket #{n}#", "expected": truth(n)} for n in range(400))
    )


def test_a_model_that_stops_finding_fraud_fails_only_by_the_right_metric(payments, serve):
    server = serve(lambda body: label("fine"))
    check = ["check", "--dataset", payments, *flags(server), "--repeats", 1, "--floor", 0.9]
    codes = [cli(*check, *metric).code for metric in ([], ["--metric", "recall:fraud"])]
    assert codes == [0, 1]


@pytest.mark.parametrize("metric", ["macro_f1", "recall:fraud", "precision:fraud"])
def test_the_metric_drives_a_search_and_its_verdict(payments, serve, metric):
    def respond(body):
        if (number := ticket(body)) is None:
            return f"Label the ticket fine or fraud. {HINT}"
        is_taught = len(body["messages"]) > 2 or HINT in body["messages"][0]["content"]
        return label(truth(number) if is_taught else truth(number + 1))

    run = promptlift.optimize(payments, metric=metric, repeats=1, budget=100, **on(serve(respond)))
    assert run.results[0].quality.value < 0.5
    assert (run.arm("race").quality.value, run.arm("race").verdict) == (1, "better")
