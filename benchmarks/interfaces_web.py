"""The web chat's speed, on a real server.

    python benchmarks/interfaces_web.py LARGE_REPOSITORY

It prints how long a card takes when warm, and how late a model's words reach one conversation while another scans
LARGE_REPOSITORY from cold. Each stands beside its floor: a request that does nothing, and the same stream with no scan.
"""

import json
import os
import statistics
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROJECT = Path(__file__).parents[1]
sys.path.insert(0, str(PROJECT / "tests"))

from server import Server  # noqa: E402

BOOKSHOP = PROJECT / "examples/bookshop"
REQUESTS = [
    "give me a quick tour of service {}",
    "which routes does version {} expose over HTTP?",
    "draw how the layers of part {} depend on each other",
    "列出第 {} 版的所有 HTTP 接口",
    "what entities does module {} have",
]
WORD_SECONDS = 0.02
QUIET_SECONDS = 5


class Clock(BaseHTTPRequestHandler):
    """A model whose every word is the time at which it was sent."""

    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        try:
            while True:
                chunk = {"choices": [{"index": 0, "delta": {"content": f"{time.time():.4f}\n"}}]}
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
                time.sleep(WORD_SECONDS)
        except OSError:
            pass


def report(name, seconds):
    median, high = statistics.median(seconds), statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    print(
        f"{name:<28} median {median * 1000:6.1f} ms   p95 {high * 1000:6.1f} ms   worst {max(seconds) * 1000:6.1f} ms"
    )


def timed(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def measure_cards():
    server = Server(BOOKSHOP)
    try:
        for name, numbers in (("first cards", range(2)), ("card, warm", range(2, 22))):
            seconds = []
            for number in numbers:
                turns = f"{server.conversation(BOOKSHOP)}/turns"
                seconds += [
                    timed(server.call, "POST", turns, {"request": request.format(number)}) for request in REQUESTS
                ]
            report(name, seconds)
        report("a request that does nothing", [timed(server.client.get, "/healthz") for _ in range(100)])
    finally:
        server.kill()


def delays(events, until):
    seconds, text = [], ""
    for event in events:
        assert event["kind"] != "end", "the model's stream ended early"
        if event["kind"] == "answer":
            *words, text = (text + event["text"]).split("\n")
            seconds += [time.time() - float(word) for word in words]
            if until():
                break
    return seconds


def measure_streams(large, home):
    model = ThreadingHTTPServer(("127.0.0.1", 0), Clock)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    settings = f'[models.clock]\nmodel = "clock"\nbase_url = "http://127.0.0.1:{model.server_port}/v1"\n'
    (home / "archmate.toml").write_text(f'default_model = "clock"\n{settings}')
    server = Server(BOOKSHOP, large)
    try:
        talking, scanning = server.conversation(BOOKSHOP), server.conversation(large)
        server.start(talking, "introduce this system")
        events = server.events(talking)
        for name in ("first words", "word, with no scan"):
            next(event for event in events if event["kind"] == "answer" and event["text"].endswith("\n"))
            end = time.time() + QUIET_SECONDS
            report(name, delays(events, lambda end=end: time.time() > end))

        def scan():
            server.start(scanning, "introduce this system")
            next(event for event in server.events(scanning) if event["kind"] == "outcome")

        thread = threading.Thread(target=scan)
        thread.start()
        during = delays(events, lambda: not thread.is_alive())
        report(f"word, during a {len(during) * WORD_SECONDS:.0f} s scan", during)
    finally:
        server.kill()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ARCHMATE_HOME"] = folder
        measure_cards()
        measure_streams(Path(sys.argv[1]).resolve(), Path(folder))
