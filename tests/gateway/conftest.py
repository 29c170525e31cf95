import socket
import threading
from contextlib import ExitStack

import openai
import pytest
import uvicorn

from archmate.functions.job import Job
from archmate.ui.web.app import make_app


@pytest.fixture
def gateway():
    """`gateway()` serves the user's settings on loopback, and returns the official client for it."""
    with ExitStack() as cleanup:

        def start():
            listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0), backlog=512))
            server = uvicorn.Server(uvicorn.Config(make_app(Job(), "token"), log_config=None))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            cleanup.callback(thread.join, 30)
            cleanup.callback(setattr, server, "should_exit", True)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
            return cleanup.enter_context(openai.OpenAI(base_url=url, api_key="token", max_retries=0))

        yield start
