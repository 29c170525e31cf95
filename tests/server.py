"""A real `archmate serve` process on a free loopback port.

def test_it(serve, make_repo):
    server = serve(make_repo({"a.py": ""}))
    assert server.client.get("/api/conversations").json() == []
"""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack

import httpx2
import pytest

TOKEN = "test-token"


class Server:
    def __init__(self, *roots, port=0):
        command = [sys.executable, "-m", "archmate", "serve", "--port", str(port), *map(str, roots)]
        environment = os.environ | {"ARCHMATE_TOKEN": TOKEN}
        self.process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        found = re.search(r"http://127\.0\.0\.1:(\d+)", self.process.stdout.readline())
        assert found, "the server did not start"
        self.url, self.port = found[0], int(found[1])
        self.link = f"{self.url}/?token={TOKEN}"
        headers = {"authorization": f"Bearer {TOKEN}"}
        self.client = httpx2.Client(base_url=self.url, headers=headers, timeout=200, trust_env=False)

    def kill(self):
        self.process.kill()
        self.process.communicate()
        self.client.close()

    def call(self, method, path, body=None, **query):
        """The JSON of a request to `/api<path>` that must succeed."""
        response = self.client.request(method, f"/api{path}", json=body, params=query)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def conversation(self, repo=None):
        """The path of a new conversation."""
        path = f"/conversations/{self.call('POST', '/conversations')['id']}"
        if repo:
            self.call("PUT", f"{path}/repository", {"repo": str(repo)})
        return path

    def start(self, conversation, request, *changes):
        """Propose a request and confirm it. Returns the path of its turn."""
        turns = self.call("POST", f"{conversation}/turns", {"request": request})["turns"]
        turn = f"{conversation}/turns/{len(turns) - 1}"
        self.call("POST", f"{turn}/run", {"arguments": changes})
        return turn

    def events(self, conversation):
        with self.client.stream("GET", f"/api{conversation}/events") as response:
            yield from (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))

    def ask(self, conversation, request, *changes):
        """Run a request to its end. Returns the path of its turn."""
        turn = self.start(conversation, request, *changes)
        list(self.events(conversation))
        return turn


@pytest.fixture
def serve(fitted_router):
    with ExitStack() as cleanup:

        def start(*roots, port=0):
            server = Server(*roots, port=port)
            cleanup.callback(lambda: server.process.returncode is None and server.kill())
            return server

        yield start
