"""Leaderboards, as the terminal and reports show them."""

from promptlift.history.leaderboard import Board, Place
from promptlift.report.console import Screen
from promptlift.report.wording import ABSENT, dollars, interval, model_name, number

HEADERS = ["Rank", "Model", "Program", "Quality [95%]", "Tokens/row", "Cost/1,000 rows"]
NARROW_HEADERS = ["Rank", "Program and run", "Quality [95%]", "Tokens\na row", "Cost of\n1,000"]
TIES = "= marks a tie: within noise of the first entry of that rank, paired by row."
MOST_HISTORY = 3


def board_title(board: Board) -> str:
    return f"{board.dataset} (version {board.content_hash[:8]}): {board.headline}, {board.protocol}"


def place_row(place: Place) -> list[str]:
    cost = place.cost_per_example
    return [
        f"{place.rank}{'=' * place.tied}",
        model_name(place.model),
        program_name(place),
        interval(place.quality),
        number(place.tokens_per_example, ",.0f"),
        ABSENT if cost is None else dollars(1000 * cost),
    ]


def program_name(place: Place) -> str:
    """Any user's prompt may be a run's baseline, so its file tells them apart."""
    name = place.program.removesuffix(f"@{place.model}")
    return name if place.origin == "direct" or name in place.origin else f"{name} ({place.origin})"


def about(place: Place, names_model: bool) -> str:
    """An entry's program, with a line each for its model, its run and its earlier scores."""
    earlier = ", ".join(number(mark.quality.value) for mark in place.history[:MOST_HISTORY])
    lines = [model_name(place.model) * names_model, place.run_id, earlier and f"earlier: {earlier}"]
    return "\n".join([program_name(place), *filter(None, lines)])


def show_boards(screen: Screen, boards: list[Board]) -> None:
    if not boards:
        screen.prose("No complete run to rank. `promptlift runs` lists the stored ones.")
    for board in boards:
        screen.prose(board_title(board), "bold")
        has_one_model = len({place.model for place in board.entries}) == 1
        if has_one_model:
            screen.prose(f"Model: {model_name(board.entries[0].model)}")
        rows = (
            [rank, about(place, not has_one_model), *figures]
            for place in board.entries
            for rank, _, _, *figures in [place_row(place)]
        )
        screen.table(NARROW_HEADERS, rows)
        for note in filter(None, [board.apart, board.note]):
            screen.prose(note, "yellow")
        screen.line()
    if any(place.tied for board in boards for place in board.entries):
        screen.prose(TIES, "dim")
