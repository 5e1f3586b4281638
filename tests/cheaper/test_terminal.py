"""The result, as a terminal of 80 columns shows it."""

from shipping import model, tickets
from toy import cli, flags, write_rows


def test_the_verdict_leads_and_details_wait_for_runs_show(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    server = serve(model(lambda _, __, body: len(body["messages"]) > 2))
    arguments = ["--dataset", write_rows(tmp_path, tickets(30, 30)), "--price", "1,4", "--static"]
    setting, result = cli("optimize", *arguments, *flags(server)).out.split("\n\n", 1)
    lead = result.split("\n\n")[0]
    assert lead.startswith("race is better than the baseline")
    assert "promptlift export" in lead
    assert setting.count("odd") == 1
    wide = [line for line in f"{setting}\n{result}".splitlines() if len(line) > 80]
    assert all(line.startswith(("system:", "Its program is")) for line in wide)
    assert "recall: odd" not in result
    assert "recall: odd" in cli("runs", "show").out
    command = lead.split("promptlift ")[1].splitlines()[0].split()
    assert cli(*command[:-1], tmp_path / "winner").code == 0


def test_a_long_name_of_a_model_is_not_broken_inside_a_word(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    models = ["--model", "some-maker/a-model-with-a-name"]
    arguments = ["--dataset", write_rows(tmp_path, tickets(4, 10)), *models]
    server = serve(model(lambda *_: True))
    lines = cli("compare", *arguments, *flags(server)).out.splitlines()
    assert lines.count("a-model-with-a-name") + lines.count("a-model-with-a-name *") == 2
