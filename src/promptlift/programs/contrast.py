"""Makes faulty reasoning from sound reasoning, for contrastive demos."""

import random
import re

NUMBER = r"\d+(?:[.,]\d+)*"
WORD = r"[^\W\d_]+"


def faulty(reasoning: str, input: str) -> str:
    """The reasoning with its numbers and names swapped about, or else with its longer words."""
    words = re.findall(WORD, reasoning)
    given = set(re.findall(WORD, input))
    ordinary = {*words, *given}
    names = [w for w in words if w[0].isupper() and w in given and w.lower() not in ordinary]
    shuffler = random.Random(reasoning)
    swaps = _swaps(re.findall(NUMBER, reasoning), shuffler) | _swaps(names, shuffler)
    swaps = swaps or _swaps([word for word in words if len(word) > 3], shuffler)
    return re.sub(f"{NUMBER}|{WORD}", lambda found: swaps.get(found[0], found[0]), reasoning)


def _swaps(items: list[str], shuffler: random.Random) -> dict[str, str]:
    """Another item for each, along one shuffled cycle, so that none keeps its place."""
    cycle = list(dict.fromkeys(items))
    shuffler.shuffle(cycle)
    return dict(zip(cycle, cycle[1:] + cycle[:1], strict=True)) if len(cycle) > 1 else {}
