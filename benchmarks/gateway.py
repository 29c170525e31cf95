"""The gateway's CPU time for a stream beside the LiteLLM proxy's, and its behaviour under 200 streams at once.

    python -m venv /tmp/peer && /tmp/peer/bin/pip install 'litellm[proxy]'
    python benchmarks/gateway.py --litellm /tmp/peer/bin/litellm

Both proxies stand before one scripted model that paces 100 chunks, 32 streams at once. Archmate routes each request
among the example experts, redacts and restores an address in it, and records it. LiteLLM only passes it on. All is on
127.0.0.1. In the `paced` workload chunks come 10 ms apart. In `fast` they come 2 ms apart, and every request is Chinese
and needs the sentence encoder; most then need a call to the model too.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

import aiohttp
import psutil
from aiohttp import web

EXPERTS = Path(__file__).parent.parent / "examples" / "experts" / "archmate.toml"
QUESTIONS = Path(__file__).parent / "routing_data" / "experts.tsv"
TOKEN = "sk-benchmark"
CHUNKS = 100
NUMBERS = count()
# None names its language, so spelling alone seldom settles it and the sentence encoder has to run.
CHINESE = [
    "协程泄漏了应该怎么排查和停止",
    "装饰器怎么保留原函数的名字和文档",
    "带缓冲的通道和不带缓冲的通道有什么区别",
    "列表推导式里怎么过滤掉空字符串",
    "结构体的方法什么时候用指针接收者",
    "虚拟环境里安装依赖失败是什么原因",
]


def named_questions():
    rows = (line.split("\t") for line in QUESTIONS.read_text(encoding="utf-8").splitlines())
    return [row[1] for row in rows if row[0] in ("Python", "Golang") and not row[1].startswith("= ")]


class Workload(NamedTuple):
    pause_seconds: float
    questions: list[str]


WORKLOADS = {"paced": Workload(0.01, named_questions()), "fast": Workload(0.002, CHINESE)}


def reply_to(messages):
    """The pieces of the answer. It names its request, so that a mixed-up stream shows."""
    address, number = re.fullmatch(r"You help (\S+) with ticket (\d+)", messages[0]["content"]).groups()
    return [address[:9], address[9:], *(f" {number}.{place}" for place in range(CHUNKS - 2))]


async def scripted_model(pause, request):
    body = await request.json()
    choosing = "response_format" in body
    pieces = ['{"destination": "default", "input": ""}'] if choosing else reply_to(body["messages"])
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}

    async def send(**fields):
        await response.write(f"data: {json.dumps(head | fields)}\n\n".encode())

    for piece in pieces:
        await send(choices=[{"index": 0, "delta": {"content": piece}, "finish_reason": None}])
        await asyncio.sleep(pause)
    await send(choices=[{"index": 0, "delta": {}, "finish_reason": "stop"}])
    await send(choices=[], usage={"prompt_tokens": 40, "completion_tokens": CHUNKS, "total_tokens": 40 + CHUNKS})
    await response.write(b"data: [DONE]\n\n")
    return response


def serve_model(port, pause):
    app = web.Application()
    app.router.add_post("/v1/chat/completions", partial(scripted_model, pause))
    web.run_app(app, host="127.0.0.1", port=port, backlog=1024, print=None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Proxy:
    def __init__(self, name, command, environment, folder, cleanup):
        self.name, self.port = name, free_port()
        self.log = folder / f"{name}.log"
        self.decided_by = Counter()
        self.wrong = 0
        self.questions = []
        command = [*map(str, command), "--host", "127.0.0.1", "--port", str(self.port)]
        output = cleanup.enter_context(self.log.open("w"))
        self.process = psutil.Popen(
            command, env=os.environ | environment, cwd=folder, stdout=output, stderr=subprocess.STDOUT
        )
        cleanup.callback(self.process.wait)
        cleanup.callback(self.process.terminate)

    @property
    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:2]) for process in [self.process, *self.process.children(recursive=True)])

    @property
    def megabytes(self):
        return self.process.memory_info().rss / 2**20

    async def wait_until_up(self):
        while self.process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            await asyncio.sleep(0.2)
        sys.exit(f"{self.name} did not start:\n{self.log.read_text()[-2000:]}")

    async def stream(self, session):
        number = next(NUMBERS)
        # The number makes each request new to the router.
        messages = [
            {"role": "system", "content": f"You help user{number}@corp-mail.cn with ticket {number}"},
            {"role": "user", "content": f"{number}. {self.questions[number % len(self.questions)]}"},
        ]
        body = {"model": "auto", "stream": True, "messages": messages}
        async with session.post(f"http://127.0.0.1:{self.port}/v1/chat/completions", json=body) as response:
            *events, last = [line[6:] for line in (await response.text()).splitlines() if line] or [""]
        choices = [choice for event in events for choice in json.loads(event)["choices"]]
        text = "".join(choice["delta"].get("content") or "" for choice in choices)
        self.wrong += last != "[DONE]" or text != "".join(reply_to(messages))
        self.decided_by[response.headers.get("x-archmate-decided-by")] += 1

    async def milliseconds_a_stream(self, session, at_once, each):
        async def client(place):
            await asyncio.sleep(place / at_once * 0.2)
            for _ in range(each):
                await self.stream(session)

        before = self.cpu_seconds
        await asyncio.gather(*map(client, range(at_once)))
        return (self.cpu_seconds - before) / (at_once * each) * 1000


def start_proxies(litellm, upstream, folder, cleanup):
    model = f'[models.scripted]\nmodel = "scripted"\nbase_url = "{upstream}"\n'
    (folder / "archmate.toml").write_text(model + EXPERTS.read_text(encoding="utf-8"), encoding="utf-8")
    environment = {"ARCHMATE_HOME": str(folder), "ARCHMATE_TOKEN": TOKEN, "ARCHMATE_MODEL": ""}
    proxies = [Proxy("Archmate", [sys.executable, "-m", "archmate", "serve"], environment, folder, cleanup)]
    if litellm:
        entry = {"model": "openai/scripted", "api_base": upstream, "api_key": "none"}
        settings = {"model_list": [{"model_name": "auto", "litellm_params": entry}]}
        (folder / "litellm.yaml").write_text(json.dumps(settings))
        environment = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MASTER_KEY": TOKEN, "LITELLM_LOG": "ERROR"}
        command = [litellm.absolute(), "--config", "litellm.yaml", "--telemetry", "False"]
        proxies.append(Proxy("LiteLLM", command, environment, folder, cleanup))
    return proxies


async def measure(proxies, rounds, waves):
    headers = {"authorization": f"Bearer {TOKEN}"}
    async with aiohttp.ClientSession(
        headers=headers, connector=aiohttp.TCPConnector(keepalive_timeout=1, limit=0)
    ) as http:
        for proxy in proxies:
            await proxy.wait_until_up()
            await proxy.milliseconds_a_stream(http, 32, 1)
        costs = [[await proxy.milliseconds_a_stream(http, 32, 3) for proxy in proxies] for _ in range(rounds)]
        for proxy, own in zip(proxies, zip(*costs, strict=True), strict=True):
            spread = f"{min(own):.1f} to {max(own):.1f}"
            print(f"{proxy.name}: {median(own):.1f} ms of CPU a stream ({spread}), {proxy.megabytes:.0f} MB")
        if len(proxies) > 1:
            print(f"Ratio: {median(theirs / ours for ours, theirs in costs):.1f}x")
        ours, memory = proxies[0], []
        for _ in range(waves):
            await ours.milliseconds_a_stream(http, 200, 1)
            memory.append(f"{ours.megabytes:.0f}")
    print(f"MB after each wave of 200 streams at once: {' '.join(memory)}")
    print(f"Decided by: {dict(ours.decided_by)}")
    for proxy in proxies:
        print(f"{proxy.name}: {proxy.wrong} of {proxy.decided_by.total()} streams lost or mixed up")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--litellm", type=Path, help="the peer's program; without it Archmate runs alone")
    parser.add_argument("--workload", choices=WORKLOADS, default="paced")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--waves", type=int, default=10)
    options = parser.parse_args()
    port, workload = free_port(), WORKLOADS[options.workload]
    multiprocessing.Process(target=serve_model, args=(port, workload.pause_seconds), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        proxies = start_proxies(options.litellm, f"http://127.0.0.1:{port}/v1", Path(folder), cleanup)
        for proxy in proxies:
            proxy.questions = workload.questions
        asyncio.run(measure(proxies, options.rounds, options.waves))
    sys.exit(any(proxy.wrong for proxy in proxies))


if __name__ == "__main__":
    main()
