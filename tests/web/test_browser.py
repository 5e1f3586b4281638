"""The page in a real Chromium."""

import json
import os
import threading
import zipfile

import pytest
from chromium import IS_AT_HAND, chromium
from toy import HINT, cli, on, teachable, write_rows
from visitor import PATIENCE_SECONDS, served, tickets

import promptlift

MARKUP = "</pre></textarea></title><img src=x onerror=alert(1)><script>alert(2)</script>\"'&amp;"
UNLABELLED = """[...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((control) => !control.labels.length && !control.ariaLabel).length"""
OVERFLOW = "document.documentElement.scrollWidth - innerWidth"


@pytest.fixture(scope="module")
def browser():
    if not IS_AT_HAND:
        stop = pytest.fail if os.environ.get("PROMPTLIFT_REQUIRE_BROWSER") else pytest.skip
        stop("These tests need chromium on PATH, and playwright.")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test if the browser logs an error, as it does when its policy blocks something."""
    errors = []
    with served() as (_, url), browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        yield page
    assert errors == []


def press(page, control, key="Enter"):
    """Reach a control with Tab alone, see that its focus shows, and press a key."""
    control.wait_for()
    page.wait_for_load_state()
    for _ in range(100):
        page.keyboard.press("Tab")
        if control.evaluate("control => control === document.activeElement"):
            assert control.evaluate("control => getComputedStyle(control).outlineStyle") == "solid"
            return page.keyboard.press(key)
    pytest.fail(f"Tab never reaches {control}.")


def test_from_upload_to_export_by_keyboard(page, serve, tmp_path):
    may_answer = threading.Event()
    server = serve(lambda body: may_answer.wait(PATIENCE_SECONDS) and teachable(body))
    (tmp_path / "tickets.csv").write_text(tickets())

    page.goto("/")
    press(page, page.get_by_role("link", name="Start the first run"))
    page.get_by_label("Data file").set_input_files(tmp_path / "tickets.csv")
    press(page, page.get_by_role("button", name="Upload", exact=True))
    page.get_by_role("cell", name="ticket #0#").wait_for()
    assert page.evaluate(UNLABELLED) == 0

    page.get_by_label("Your prompt").fill("Is it even or odd?")
    page.locator("[name=algo]:checked").uncheck()
    press(page, page.locator("[name=algo][value=native]"), "Space")
    page.get_by_label("Search budget").fill("60")
    press(page, page.get_by_text("Another model or server"))
    page.get_by_label("Model name").fill("scripted")
    page.get_by_label("Server address").fill(server.url)
    press(page, page.get_by_role("button", name="Estimate"))
    assert "baseline, native" in page.get_by_role("status").inner_text()
    page.wait_for_load_state()  # The estimate shows before the script that removes it has run.
    page.get_by_label("Repeats").fill("1")
    assert page.get_by_role("status").count() == 0
    assert server.requests == []

    press(page, page.get_by_role("button", name="Start the run"))
    page.get_by_role("heading", name="Searching: native").wait_for()
    may_answer.set()
    page.get_by_role("heading", name="native is better than the baseline").wait_for()
    assert HINT in page.locator("ins").inner_text()

    press(page, page.get_by_role("link", name="Export", exact=True))
    with page.expect_download() as download:
        press(page, page.get_by_role("link", name="Download as ZIP"))
    with zipfile.ZipFile(download.value.path()) as files:
        assert HINT in files.read("prompt.txt").decode()


def test_markup_stays_text_and_pages_fit_a_phone(page, serve, tmp_path):
    rows = [
        {"id": f"{n}{MARKUP}", "input": f"{n} {MARKUP}", "expected": f"{n % 2}{MARKUP}"}
        | {"tags": [MARKUP], MARKUP: "w" * 300}
        for n in range(20)
    ]
    path = write_rows(tmp_path, rows)
    model = on(serve(lambda body: json.dumps(MARKUP) + MARKUP)) | {"model": MARKUP, "repeats": 1}
    first = promptlift.benchmark(path, grader="label_accuracy", **model)
    run = promptlift.compare(path, grader="label_accuracy", prompt_text=["A", MARKUP], **model)
    cli("report", "--out", tmp_path / "report.html")

    def check():
        assert "<img src=x" in page.locator("main").text_content(), page.url
        assert page.locator("img, main script").count() == 0, page.url
        assert page.evaluate(UNLABELLED) == 0, page.url
        assert page.evaluate(OVERFLOW) == 0, page.url

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("/new")
    page.get_by_label("Data file").set_input_files(path)
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_label("Your prompt").fill(MARKUP)
    with page.expect_navigation():
        page.get_by_role("button", name="Check the data again").click()
    assert page.get_by_label("Your prompt").input_value() == MARKUP
    check()
    paths = ["", "/rows", "/rows/0", "/export?arm=prompt"]
    for address in [
        *("/", "/leaderboard", f"/compare?run={first.run_id}&run={run.run_id}"),
        *(f"/runs/latest{path}" for path in paths),
        (tmp_path / "report.html").as_uri(),
    ]:
        page.goto(address)
        check()
    assert MARKUP in page.locator(".rows td").last.inner_text()
    assert page.locator(".card").first.evaluate("card => getComputedStyle(card).display") == "flex"
