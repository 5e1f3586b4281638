import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from promptlift.data import sample

ROW = st.fixed_dictionaries(
    {
        "input": st.text("abcAB ", min_size=1, max_size=3).filter(str.strip),
        "expected": st.sampled_from([{"a": 1}, {"b": 2, "a": 1}, {"a": 3, "b": 4}]),
        "group": st.sampled_from([None, None, *"pqrstuvw"]),
    }
)


def numbered(count, **fields):
    return [{"input": f"row {n}", "expected": "x", **fields} for n in range(count)]


def inputs(examples):
    return [example.input for example in examples]


@settings(derandomize=True, max_examples=80, suppress_health_check=list(HealthCheck))
@given(st.lists(ROW, min_size=1, max_size=30), st.randoms())
def test_row_order_changes_nothing_and_nothing_straddles(load, rows, random):
    def view(dataset):
        sides = (dataset.train, dataset.held_out, sample(dataset, 5, 1))
        return [[e.content() for e in side] for side in sides], dataset.content_hash, dataset.task

    dataset = load(rows)
    assert view(dataset) == view(load(random.sample(rows, len(rows))))
    assert len({example.id for example in dataset}) == len(rows)
    sides = {}
    for row, example in zip(rows, dataset, strict=True):
        for link in filter(None, (row["group"], " ".join(row["input"].lower().split()))):
            assert sides.setdefault(link, example.held_out) == example.held_out
    if len({example.group for example in dataset}) > 1:
        assert dataset.train and dataset.held_out


def test_about_half_is_held_out(load):
    assert len(load(numbered(6)).held_out) == 3
    for count in (20, 40, 100, 240):
        assert 0.45 <= len(load(numbered(count)).held_out) / count <= 0.55


def test_added_rows_leave_the_others_in_place(load):
    before, after = load(numbered(1000)), load(numbered(1300))
    assert [e.held_out for e in before] == [e.held_out for e in after][:1000]


def test_a_given_split_is_honoured_but_a_duplicate_leaves_train(load):
    rows = [*numbered(9, split="train"), {"input": "ROW  3", "expected": "x", "split": "Test"}]
    dataset = load(rows)
    assert sorted(inputs(dataset.held_out)) == ["ROW  3", "row 3"]
    assert [p.lines for p in dataset.problems if "split 'train'" in p.message] == [[4]]


def test_a_split_of_one_side(load):
    assert len(load(numbered(10, split="test")).held_out) == 10
    assert len(load(numbered(10, split="train")).held_out) == 5


def test_a_table_is_grouped_by_the_column_that_is_named(load):
    text = "text,label,shop\n" + "".join(f"row {n},x,g{n % 2}\n" for n in range(10))
    assert len({example.group for example in load(text, "a.csv")}) == 10
    assert {example.group for example in load(text, "a.csv", group="shop")} == {"g0", "g1"}


def test_a_sample_is_seeded_and_crosses_a_sorted_file(load):
    dataset = load([{"input": f"row {n}", "expected": "abcd"[n // 100]} for n in range(400)])
    assert {example.expected for example in sample(dataset, 50, 0)} == set("abcd")
    assert sample(dataset, 50, 0)[:10] == sample(dataset, 10, 0) != sample(dataset, 10, 1)


def test_the_hash_follows_rows_and_task(load):
    datasets = (load(numbered(4)), load(numbered(5)), load(numbered(4), task="Hi"))
    assert len({dataset.content_hash for dataset in datasets}) == 3


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        ("Where is my order 12", "Where is my order 12.", True),
        ("Hello, it's late!", "hello its late", True),
        ("My e-mail is down", '"My e mail is down ..."', True),
        ("请退款。", "请 退款", True),
        ("What is 2 - 3?", "What is 2 * 3?", False),
        ("Double -5", "Double 5", False),
        ("Round 1.5", "Round 15", False),
        ("Add 1 23", "Add 12 3", False),
        ("Learn C++", "Learn C#", False),
        ("Close these: ( [", "Close these: [ (", False),
    ],
)
def test_near_copies_share_a_group_and_keep_their_ids(load, one, other, shared):
    rows = load([{"input": text, "expected": "x"} for text in (one, other)]).examples
    assert (rows[0].group == rows[1].group) == shared
    assert [row.id for row in rows] == [row.fingerprint for row in rows]


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.sets(st.integers(0, 59), min_size=2, max_size=4))
def test_a_rare_label_is_on_both_sides_and_moves_no_other_row(load, rare):
    plain = load(numbered(60))
    dataset = load(
        [row | {"expected": "y"} if n in rare else row for n, row in enumerate(numbered(60))]
    )
    assert {row.held_out for row in dataset if row.expected == "y"} == {False, True}
    moved = {n for n in range(60) if plain.examples[n].held_out != dataset.examples[n].held_out}
    was_one_sided = len({plain.examples[n].held_out for n in rare}) == 1
    assert moved <= rare and len(moved) == was_one_sided * (len(rare) // 2)


def test_a_given_split_is_kept_though_it_leaves_a_label_on_one_side(load):
    rows = numbered(12, split="train")
    rows[:4] = [
        row | {"split": "test", "expected": "y" if n < 2 else "x"} for n, row in enumerate(rows[:4])
    ]
    assert [p.lines for p in load(rows).problems if "one side of the split only" in p.message] == [
        [1, 2]
    ]
