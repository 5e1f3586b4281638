import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from promptlift.data import import_hf, list_datasets, load_dataset
from promptlift.errors import PromptliftError

CORPORA = Path(__file__).parents[3] / "shared" / "corpora"
CONLL = "# id a\tdomain=en\nbo _ _ B-Artist\nli _ _ I-Artist\n\n# id b\noslo _ _ B-Station\n"


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_a_preset_is_a_seeded_sample_with_its_credit(tmp_path, capsys):
    rows = [{"question": f"q{n}", "answer": f"<<1+1=2>>\n#### 1,{n:03}"} for n in range(50)]
    write(tmp_path / "gsm8k" / "test.jsonl", rows)
    dataset = import_hf("gsm8k", from_dir=tmp_path, rows=10)
    assert (len(dataset.train), len(dataset.held_out)) == (5, 5)
    assert all(row.expected == 1000 + int(row.input[1:]) for row in dataset)
    assert dataset.about.licence.startswith("MIT") and capsys.readouterr() == ("", "")
    assert load_dataset("gsm8k").content_hash == dataset.content_hash
    assert {each.name: each.kind for each in list_datasets()}["gsm8k"] == "imported"

    write(tmp_path / "gsm8k" / "test.jsonl", rows[::-1])
    options = {"from_dir": tmp_path / "gsm8k", "rows": 10}
    assert import_hf("openai/gsm8k", **options).content_hash == dataset.content_hash
    assert import_hf("gsm8k", seed=1, **options).content_hash != dataset.content_hash


def test_entities_are_exact_spans_and_other_types_give_empty_rows(tmp_path):
    tags = {"ner_tags": [7, 7, 7, 0, 4], "fine_ner_tags": [50, 50, 52, 0, 21]}
    named = [{"tokens": ["Ann", "Lee", "Bo", str(n), "Oslo"], **tags} for n in range(40)]
    other = [{"tokens": [f"Film{n}"], "ner_tags": [1], "fine_ner_tags": [2]} for n in range(40)]
    write(tmp_path / "train.jsonl", named + other)
    golds = [row.expected for row in import_hf("few-nerd", from_dir=tmp_path, rows=20)]
    assert golds.count({"people": ["Ann Lee", "Bo"], "places": ["Oslo"], "organizations": []}) == 17
    assert golds.count({"people": [], "places": [], "organizations": []}) == 3


def test_any_corpus_keeps_only_the_named_columns(tmp_path):
    write(tmp_path / "quiz" / "train.jsonl", [{"q": f"q{n}", "a": n, "why": "?"} for n in range(9)])
    dataset = import_hf("someone/quiz", from_dir=tmp_path, input="q", expected="a")
    assert (dataset.name, len(dataset), dataset.headline) == ("quiz", 9, "numeric_close")
    assert "why" not in (tmp_path / "home" / "datasets" / "quiz.jsonl").read_text()


def test_the_wrong_folder_imports_nothing(tmp_path):
    with pytest.raises(PromptliftError, match=r"test\.jsonl"):
        import_hf("gsm8k", from_dir=tmp_path)
    write(tmp_path / "test.jsonl", [{"text": "a"}])
    with pytest.raises(PromptliftError, match="not those of openai/gsm8k"):
        import_hf("gsm8k", from_dir=tmp_path)
    assert not (tmp_path / "home").exists()


class Hub(BaseHTTPRequestHandler):
    """Has MultiCoNER's raw file, a card for the folder `reviews`, and nothing else."""

    def do_HEAD(self):
        known = "multiconer_v2" in self.path or self.path.endswith("/reviews")
        card = {"id": "a/b", "tags": ["license:mit", "arxiv:1234.5678"]}
        body = (CONLL if self.path.endswith(".conll") else json.dumps(card)).encode()
        self.send_response(200 if known else 404)
        self.send_header("X-Repo-Commit", "4be2d62c912977ee26ed14d2553a4fe17ca3d980")
        self.send_header("ETag", '"abc"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_GET = do_HEAD

    def log_message(self, *args):
        pass


SCRIPT = """
import os, sys
from promptlift.data import import_hf, load_dataset

print(sorted((row.input, row.expected) for row in load_dataset("multiconer-en")))
print("huggingface_hub" in sys.modules, "HF_UPDATE_DOWNLOAD_COUNTS" in os.environ)
import datasets
reviews = datasets.Dataset.from_dict({"text": ["Good", "Bad"], "label": ["pos", "neg"]})
reviews = reviews.class_encode_column("label")
reviews.to_parquet("reviews/validation.parquet")
reviews.map(lambda row: {"label": -1}).to_parquet("reviews/test.parquet")
print([row.expected for row in load_dataset("reviews/validation.parquet")])
imported = import_hf("reviews")
print(sorted((row.input, row.expected) for row in imported), imported.about.paper)
load_dataset("gsm8k")
"""


def test_the_hub_path(tmp_path):
    """In its own process, as the Hub's address is read once, on import."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_OFFLINE": "0"}
        env = os.environ | hub | {"HF_HOME": str(tmp_path / "hf")}
        done = subprocess.run(
            [sys.executable, "-c", SCRIPT], env=env, cwd=tmp_path, capture_output=True, text=True
        )
        server.shutdown()
    assert done.stdout.splitlines() == [
        "[('bo li', {'people': ['bo li'], 'places': []}), "
        "('oslo', {'people': [], 'places': ['oslo']})]",
        "False False",
        "['pos', 'neg']",
        "[('Bad', 'neg'), ('Good', 'pos')] arXiv:1234.5678",
    ], done.stderr
    assert "--from DIR" in done.stderr.splitlines()[-1]


@pytest.mark.skipif(not CORPORA.is_dir(), reason="The corpora are not on this machine.")
@pytest.mark.parametrize("name", ["multiconer-en", "few-nerd", "gsm8k", "mbpp"])
def test_the_real_corpora(name):
    dataset = import_hf(name, from_dir=CORPORA)
    assert (len(dataset.train), len(dataset.held_out), dataset.problems) == (100, 100, [])


def test_a_split_that_hides_its_answers_is_passed_over(tmp_path):
    for split, golds in (("test", [-1, -1]), ("validation", [0, 1])):
        rows = [{"text": f"{split} {n}", "label": gold} for n, gold in enumerate(golds)]
        write(tmp_path / "quiz" / f"{split}.jsonl", rows)
    assert {row.expected for row in import_hf("someone/quiz", from_dir=tmp_path)} == {0, 1}
    with pytest.raises(PromptliftError, match="its test split hides its answers"):
        import_hf("someone/quiz", from_dir=tmp_path, split="test")


def test_an_import_keeps_the_options_of_a_question(tmp_path):
    rows = [{"question": f"q{n}", "choices": ["x", "y"], "answer": n % 2} for n in range(4)]
    write(tmp_path / "quiz" / "test.jsonl", rows)
    assert import_hf("someone/quiz", from_dir=tmp_path).task.labels == ["A", "B"]
