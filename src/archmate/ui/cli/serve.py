"""`archmate serve`: the web chat and the gateway."""

import logging
import os
import secrets
import socket
import sys
from urllib.parse import quote

from archmate.errors import UsageError
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.ui.cli.console import Console

# A streamed word passes through three threads, and each waits this long for one that is scanning.
_THREAD_SWITCH_SECONDS = 0.001
_OPEN_FILES = 8192


class Arguments:
    root: tuple[str, ...] = argument("The folders that it may read (default: .)", (), positional=True)
    host: str = argument("The address to listen on", "127.0.0.1")
    port: int = argument("The port; 0 takes any free one", 8765)
    allow_host: tuple[str, ...] = argument("A host name by which clients reach it; can be repeated", ())


def main(arguments: Arguments, job: Job, console: Console) -> int:
    import uvicorn

    from archmate.ui.web.app import make_app

    given = os.environ.get("ARCHMATE_TOKEN", "").strip()
    if not (given.isascii() and given.isprintable()):
        raise UsageError("ARCHMATE_TOKEN must be printable ASCII, since it travels in a header.")
    token = given or secrets.token_urlsafe(24)
    job = job.confined_to(arguments.root or ["."])
    with _listen(arguments.host, arguments.port) as listener:
        app = make_app(job, token, [arguments.host, *arguments.allow_host], warm=True)
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(arguments.host, arguments.host)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        # A token that the user chose is a lasting secret, and this line may go to a log.
        console.show(f"Open {address}/?token={'<ARCHMATE_TOKEN>' if given else quote(token)}")
        console.show(f"OpenAI-compatible API: {address}/v1, with the token as its key")
        settings = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=2, ws="none")
        _allow_many_connections()
        logging.getLogger("uvicorn.error").addFilter(_is_a_fault)
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        uvicorn.Server(settings).run([listener])
    return 0


def _allow_many_connections() -> None:
    """A stream takes two sockets, and macOS lets a process open only 256 files until it asks for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES, hard))


def _is_a_fault(record: logging.LogRecord) -> bool:
    """Stopping the server cancels the open streams, and uvicorn would print a traceback for each."""
    from asyncio import CancelledError

    return not (record.exc_info and isinstance(record.exc_info[1], CancelledError))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
