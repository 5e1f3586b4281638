"""Leaderboards, as the terminal and reports show them."""

from promptlift.history.leaderboard import Board, Place
from promptlift.report.console import Screen
from promptlift.report.wording import ABSENT, dollars, interval, model_name, number

HEADERS = ["Rank", "Model", "Program", "Quality [95%]", "Tokens/row", "Cost/1,000 rows"]
TIES = "= marks a tie: within noise of the first entry of that rank, paired by row."
MOST_HISTORY = 5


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


def history(place: Place) -> str:
    return ", ".join(number(mark.quality.value) for mark in place.history[:MOST_HISTORY]) or ABSENT


def show_boards(screen: Screen, boards: list[Board]) -> None:
    if not boards:
        screen.line("No complete run to rank. `promptlift runs` lists the stored ones.")
    for board in boards:
        screen.line(board_title(board), "bold")
        rows = ([*place_row(place), place.run_id, history(place)] for place in board.entries)
        screen.table([*HEADERS, "Run", "Earlier"], rows)
        for note in filter(None, [board.apart, board.note]):
            screen.line(note, "yellow")
        screen.line()
    if any(place.tied for board in boards for place in board.entries):
        screen.line(TIES, "dim")
