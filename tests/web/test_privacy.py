"""A private upload stays private, on every page."""

import re

from scripted import error
from toy import label, parity, ticket
from visitor import alert, ended, entries, filled, start, upload, wait_until

from promptlift.paths import home

ROWS = "text,answer\n" + "".join(f"ticket #{n}#,secret-{parity(n)}\n" for n in range(40))
SECRET = re.compile(r"ticket #|secret-")


def send_privately(client, content):
    return client.post("/uploads", files={"file": ("a.csv", content)}, data={"private": "on"})


def test_no_page_shows_a_private_row(client, serve, gated):
    def quoting(body):
        if ticket(body) is not None and ticket(body) % 9 == 0:
            return error(400, f"Too many tokens in {body['messages'][-1]['content']}")
        return label(f"secret-{parity(ticket(body) or 0)}")

    first = send_privately(client, ROWS)
    gate, waiting = gated(5)
    form = entries(first) | filled(client, serve(quoting), dataset=entries(first)["dataset"])
    form |= {"header_row": 1, "input": "text", "expected": "answer"}
    pages = [first, *(client.post(path, data=form) for path in ("/check", "/estimate", "/try"))]
    run_id = start(client, form | {"kind": "optimize", "algo": "native", "budget": 20})
    assert ended(client, run_id).dataset.private
    live = start(client, form | {"base_url": waiting.url})
    wait_until(lambda: gate.held)
    paths = ["", "/edit", "/delete", "/rows", "/rows/0", "/rows.csv", "/export", "/report.html"]
    addresses = ["/", "/new", "/leaderboard", f"/runs/{live}"]
    pages += map(client.get, addresses + [f"/runs/{run_id}{path}" for path in paths])
    gate.opened.set()
    assert [str(page.url) for page in pages if SECRET.search(page.text)] == []


def test_an_upload_that_was_private_is_private_when_it_is_opened_again(client, serve):
    form = filled(client, serve(lambda body: label("odd")), limit=2)
    assert "ticket #" in client.get(f"/new/{form['dataset']}").text
    ended(client, start(client, form | {"private": "on"}))
    assert "ticket #" not in client.get(f"/new/{upload(client)}").text
    next(home().glob("uploads/*/private")).unlink()  # As with a file sent to an earlier version.
    assert ended(client, start(client, form)).dataset.private


def test_a_first_line_that_may_be_a_private_row_is_no_column_name(client):
    page = send_privately(client, ROWS.partition("\n")[2])
    assert not SECRET.search(page.text + alert(page))
