"""Takes the README's picture: the top of a stored run's result page.

Run from the checkout: .venv/bin/python benchmarks/screenshot.py RUN
"""

import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
sys.path.insert(0, str(CHECKOUT / "tests"))


def main(run_id: str) -> None:
    from chromium import chromium
    from visitor import served

    with served() as (_, url), chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 800}, device_scale_factor=1.5)
        assert page.goto(f"{url}/runs/{run_id}").ok
        charts = page.locator(".cards > .card").first.bounding_box()
        top = {"x": 0, "y": 0, "width": 1200, "height": charts["y"] + charts["height"] + 15}
        page.screenshot(path=CHECKOUT / "docs/images/result.png", full_page=True, clip=top)


if __name__ == "__main__":
    main(sys.argv[1])
