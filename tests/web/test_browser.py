"""The page in a real Chromium."""

import json
import os
import threading
import zipfile

import judges
import pytest
from chromium import IS_AT_HAND, chromium
from scripted import error
from toy import HINT, cli, on, parity, teachable, ticket, write_rows
from visitor import PATIENCE_SECONDS, served_here, tickets

import promptlift

MARKUP = "</pre></textarea></title><img src=x onerror=alert(1)><script>alert(2)</script>\"'&amp;"
UNLABELLED = """[...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((control) => !control.labels.length && !control.ariaLabel).length"""
SIGN = "region => getComputedStyle(region, '::before').display"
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
    with served_here() as url, browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        yield page
    assert [each for each in errors if "400 (Bad Request)" not in str(each)] == []


def press(page, control, key="Enter"):
    """Reach a control with Tab, see that its focus shows, and press a key."""
    control.wait_for()
    page.wait_for_load_state()
    control.focus()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    assert control.evaluate("at => at.matches(':focus')")
    assert control.evaluate("at => getComputedStyle(at).outlineStyle") == "solid"
    page.keyboard.press(key)


def click(page, name):
    with page.expect_navigation():
        page.locator("main :is(a, button)").get_by_text(name, exact=True).click()


def send(page, path):
    page.get_by_label("Data file").set_input_files(path)
    click(page, "Upload")


def choose_server(page, server):
    page.get_by_label("Model name").fill("scripted")
    page.get_by_label("Server address").fill(server.url)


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

    page.get_by_label("Your prompt", exact=True).fill("Is it even or odd?")
    page.locator("[name=algo]:checked").uncheck()
    press(page, page.locator("[name=algo][value=native]"), "Space")
    page.get_by_label("Search budget").fill("60")
    press(page, page.get_by_text("Another model or server"))
    choose_server(page, server)
    page.get_by_label("Server address").press("Enter")
    assert "baseline, native" in page.get_by_role("status").inner_text()
    page.wait_for_load_state()  # The estimate shows before the script that removes it has run.
    page.get_by_label("Repeats").fill("1")
    assert page.get_by_role("status").count() == 0
    assert server.requests == []

    page.get_by_role("button", name="Start the run").dblclick()
    page.get_by_role("heading", name="Searching: native").wait_for()
    may_answer.set()
    page.get_by_role("heading", name="native is better than the baseline").wait_for()
    assert len(promptlift.runs()) == 1
    assert HINT in page.locator("ins").last.inner_text()

    press(page, page.get_by_role("link", name="Export", exact=True))
    with page.expect_download() as download:
        press(page, page.get_by_role("link", name="Download as ZIP"))
    with zipfile.ZipFile(download.value.path()) as files:
        assert HINT in files.read("prompt.txt").decode()


def test_from_an_ambiguous_file_through_failing_servers_to_a_named_run(
    page, serve, gated, tmp_path
):
    (tmp_path / "first.csv").write_text(tickets(20))
    rows = (f"ticket #{n}#,kind {n % 2},{n * 7}\n" for n in range(20))
    (tmp_path / "unclear.csv").write_text("question,category,result\n" + "".join(rows))
    gate, hung = gated(2)

    page.goto("/new")
    send(page, tmp_path / "first.csv")
    page.locator("[name=expected][value=answer]").uncheck()
    page.get_by_text("Tick the column of right answers").wait_for()
    page.locator("[value=benchmark]").check()
    page.get_by_label("Your prompt", exact=True).fill("Say it.")
    page.get_by_text("Another model or server").click()
    choose_server(page, serve(lambda body: error(404, "No such model")))
    click(page, "Choose other data")
    send(page, tmp_path / "unclear.csv")
    click(page, "Use 'result' as the gold")
    click(page, "Start the run")

    page.get_by_text("“No such model”").wait_for()
    click(page, "Edit and run again")
    assert page.get_by_label("Your prompt", exact=True).input_value() == "Say it."
    choose_server(page, serve(lambda body: "7"))
    click(page, "Try the prompt on a few rows")
    assert page.locator("#trial tbody tr").count() == 5

    choose_server(page, hung)
    click(page, "Start the run")
    page.get_by_text("The latest replies").wait_for()
    page.get_by_text("The oldest has had no reply for").wait_for()
    click(page, "Stop")
    page.get_by_text("for the replies to 16 calls").wait_for()
    click(page, "Stop now")
    page.get_by_text("You stopped it").wait_for()
    gate.opened.set()
    click(page, "Resume")
    page.get_by_role("heading", name="baseline scores").wait_for()

    page.get_by_role("button", name="Name").click()
    page.keyboard.type("Second try")
    click(page, "Save")
    page.goto("/")
    page.get_by_label("Search").fill("second")
    click(page, "Show")
    assert page.locator("tbody tr").count() == 1
    click(page, "Second try")
    click(page, "Delete")
    click(page, "Delete the run")
    assert [run.status for run in promptlift.runs()] == ["incomplete"]


def test_verdicts_by_keyboard_and_a_corrected_file(page, serve, tmp_path):
    options = {"judge": "correct", "repeats": 1, **on(serve(judges.script()))}
    promptlift.benchmark(judges.questions(tmp_path, 3), **options)
    page.goto("/runs/latest")
    click(page, "Review")
    for key in "fbppp":
        with page.expect_navigation():
            page.keyboard.press(key)
    assert "Agreement 0.67" in " ".join(page.locator("main").inner_text().split())

    right = "text,answer,split\n" + "".join(f"ticket #{n}#,{parity(n)},test\n" for n in range(8))
    (tmp_path / "wrong.csv").write_text(right.replace("#3#,odd", "#3#,even"))
    options = {"prompt_text": ["A", "B"], **on(serve(lambda body: parity(ticket(body))))}
    run = promptlift.compare(tmp_path / "wrong.csv", repeats=1, **options)
    page.goto(f"/runs/{run.run_id}")
    click(page, "Suspect gold")
    page.get_by_label("What the arms say").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the corrected file").click()
    assert download.value.path().read_text("utf-8-sig") == right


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
    page.get_by_label("Your prompt", exact=True).fill(MARKUP)
    with page.expect_navigation():
        page.get_by_role("button", name="Check the data again").click()
    assert page.get_by_label("Your prompt", exact=True).input_value() == MARKUP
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
    assert page.locator(".scroll").first.evaluate(SIGN) == "block"
