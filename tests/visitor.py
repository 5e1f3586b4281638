"""What a user does on the web page, and the real server in a process of its own."""

import html
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

from toy import parity, teachable

import promptlift
from promptlift.web.server import Server, listen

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


def wait_until(condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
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


@contextmanager
def served_here():
    """The same server on a thread of this process, which is quicker to start. Gives its address."""
    server = Server()
    with listen(0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield "http://{}:{}".format(*listener.getsockname())
        finally:
            server.should_exit = True
            thread.join()


class Gate:
    """A script that answers some calls, and holds the rest until it is opened."""

    def __init__(self, free):
        self.free, self.opened = threading.Semaphore(free), threading.Event()
        self.held = 0

    def __call__(self, body):
        if not self.free.acquire(blocking=False):
            self.held += 1
            self.opened.wait(PATIENCE_SECONDS)
        return teachable(body)


def entries(response):
    """What a browser would send of the page's form, as it stands."""
    page, found = response.text, {}
    for tag in re.findall(r"<input [^>]*>", page):
        given = dict(re.findall(r'(\w+)="([^"]*)"', tag))
        if given.get("type") not in ("checkbox", "radio") or tag.endswith(" checked>"):
            found.setdefault(given["name"], []).append(given.get("value", "on"))
    for name, text in re.findall(r'(?s)<textarea [^>]*name="(\w+)"[^>]*>\n(.*?)</textarea>', page):
        found[name] = [text]
    for name, options in re.findall(r'(?s)<select [^>]*name="(\w+)"(.*?)</select>', page):
        found[name] = re.findall(r" selected>([^<]*)", options)
    return {name: list(map(html.unescape, values)) for name, values in found.items()}
