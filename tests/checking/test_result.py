"""What a newcomer expects of the Python functions' results."""

import pytest
from shipping import needing, rule, tickets
from toy import on

import promptlift


@pytest.mark.parametrize(("prompt", "passes"), [(rule(3), True), (rule(4), False)])
def test_a_check_is_true_only_if_it_passed(serve, prompt, passes):
    options = {"prompt_text": prompt, "repeats": 1} | on(serve(needing(3)))
    result = promptlift.check(tickets(5, 5), floor=0.9, **options)
    assert bool(result) is passes
    assert len(result.run.to_pandas()) == 10
    assert bool(promptlift.worst_rows(result.run.run_id)) is not passes
