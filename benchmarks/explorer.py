"""Times the explorer and a saved report in Chromium: python benchmarks/explorer.py REPO

A view's time runs from following its link to the second frame after it. The views are those of the overview, and every
view of what a seeded random walk through the boxes comes to.
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

ARCHMATE = [sys.executable, "-m", "archmate"]
WALKS, DEPTH, LOADS = 12, 6, 5
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))))"
DRAWN = f"""async () => {{
    while (!document.querySelector(".x-picture, .x-waiting.error")) await new Promise(requestAnimationFrame);
    return {PAINTED};
}}"""
FOLLOW = f"""async (state) => {{
    const start = performance.now();
    history.pushState(null, "", "#" + state);
    dispatchEvent(new Event("popstate"));
    return (await {PAINTED}) - start;
}}"""


def load_times(page: Page, address: str) -> list[float]:
    times = []
    for _ in range(LOADS):
        page.goto("about:blank")
        page.goto(address)
        times.append(page.evaluate(DRAWN))
    return times


def view_times(page: Page) -> dict[str, float]:
    def links(selector: str) -> list[str]:
        return page.eval_on_selector_all(selector, "links => links.map((link) => link.dataset.state)")

    choose, times = random.Random(1).choice, {}
    for _ in range(WALKS):
        state = ""
        for _ in range(DEPTH):
            times.setdefault(state, page.evaluate(FOLLOW, state))
            tabs = links(".x-tabs a")
            for other in links(".x-bar a, .x-caption a"):
                if other not in times:
                    times[other] = page.evaluate(FOLLOW, other)
            page.evaluate(FOLLOW, choose(tabs))
            state = choose(links(".x-canvas a:is(.x-box, .x-node)") or [""])
    return times


def show(what: str, times: list[float]) -> None:
    print(f"{what}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, of {len(times)}")


def main(repo: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        subprocess.run([*ARCHMATE, "report", repo, "-o", report], check=True, capture_output=True)
        print(f"Report: {report.stat().st_size / 1e6:.1f} MB")
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(600_000)
        page.on("pageerror", lambda error: print("Script error:", error.stack))
        show("Opening the report on its explorer", load_times(page, f"{report.as_uri()}#explorer"))
        times = view_times(page)
        show("Opening a view", list(times.values()))
        print(f"Over 500 ms: {[state for state, time in times.items() if time > 500]}")
        with subprocess.Popen([*ARCHMATE, "serve", repo, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
            try:
                link = server.stdout.readline().split()[1]
                page.goto(link)
                address = f"{link.partition('?')[0]}explore?{urlencode({'repo': '.'})}"
                first, *later = load_times(page, address)
                print(f"Loading the page for the first time: {first:.0f} ms")
                show("Loading it again", later)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
