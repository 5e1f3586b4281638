"""What a user does on the web page, and the real server in a process of its own."""

import html
import re
import subprocess
import sys
import time
from contextlib import contextmanager

from toy import parity

import promptlift

PATIENCE_SECONDS = 120


def tickets(count=80):
    """A CSV file of tickets whose label is their number's parity."""
    return "text,answer\n" + "".join(f"ticket #{n}#,{parity(n)}\n" for n in range(count))


def upload(client, content=None, name="tickets.csv"):
    """The key of the uploaded file."""
    sent = client.post("/uploads", files={"file": (name, content or tickets())})
    assert sent.status_code == 200, words(sent)
    return sent.url.path.removeprefix("/new/")


def filled(client, server, **fields):
    """A form for a benchmark of the tickets on a scripted server."""
    form = {"kind": "benchmark", "model_name": "scripted", "base_url": server.url, "repeats": 1}
    if "dataset" not in fields:
        form |= {"dataset": upload(client), "input": "text", "expected": "answer"}
    return form | fields


def start(client, form):
    started = client.post("/runs", data=form)
    assert started.status_code == 200, alert(started)
    return started.url.path.removeprefix("/runs/")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def ended(client, run_id):
    wait_until(lambda: client.get(f"/runs/{run_id}/progress").status_code == 204)
    return promptlift.load_run(run_id)


def words(response):
    """The text of a page, as a reader sees it."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def alert(response):
    return html.unescape(" ".join(re.findall(r'role="alert"[^>]*>([^<]*)', response.text)))


@contextmanager
def served():
    """`promptlift serve` on a free port. Gives the process and its address."""
    command = [sys.executable, "-m", "promptlift", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()
