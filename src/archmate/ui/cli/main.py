"""The one place where a failure becomes a message and an exit code."""

import os
import sys
from pathlib import Path

from archmate.errors import UsageError, describe
from archmate.events import listening
from archmate.functions.job import Job
from archmate.phrase import language_of
from archmate.repository.address import without_credentials
from archmate.ui.cli.commands import COMMANDS
from archmate.ui.cli.console import Console
from archmate.version import __version__

_FAILED, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141
_REQUEST_ARGUMENTS = ("text", "question")
_SHARED_OPTIONS = ("--config", "--lang")


def main(words: list[str]) -> int:
    console = Console("en", "text")
    try:
        return _dispatch(words, console)
    except KeyboardInterrupt:
        console.note("Interrupted.")
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as error:
        if os.environ.get("ARCHMATE_DEBUG"):
            raise
        console.note(f"archmate: {without_credentials(describe(error))}")
        return _FAILED
    finally:
        console.settle()


def _dispatch(words: list[str], console: Console) -> int:
    leading: list[str] = []
    while words and words[0].partition("=")[0] in _SHARED_OPTIONS and len(words) > (taken := 2 - ("=" in words[0])):
        leading, words = leading + words[:taken], words[taken:]
    if words[:1] == ["--version"]:
        console.show(f"archmate {__version__}")
        return 0
    name = next((name for name in (" ".join(words[:2]), "".join(words[:1])) if name in COMMANDS), None)
    if name is None:
        if set(words) <= {"-h", "--help", "help", "spec"}:
            console.show(overview())
            return 0
        raise UsageError(_unknown_command(" ".join(words[: 2 if words[0] == "spec" else 1])))
    command = COMMANDS[name]
    values = vars(command.parser().parse_args(leading + words[len(name.split()) :]))
    config, lang, console.format = values.pop("config"), values.pop("lang"), values.pop("format", "text")
    request_lang = lang or language_of("".join(values.get(argument) or "" for argument in _REQUEST_ARGUMENTS))
    # Programs read JSON, so its wording changes only when --lang asks for that.
    console.lang = lang or ("en" if console.format == "json" else request_lang)
    console.chosen_lang = lang
    job = Job(Path(config) if config else None, request_lang)
    if config:
        job.settings  # noqa: B018 - a broken file that the user named is reported even where it is not needed
    with listening(console):
        return command.run(values, job, console)


def overview() -> str:
    rows = "\n".join(f"  {command.name:<15}{command.summary}" for command in COMMANDS.values())
    return (
        "usage: archmate COMMAND [ARGUMENTS]\n\n"
        "Understand, draw and govern the architecture of a repository.\n\n"
        f"commands:\n{rows}\n\n"
        'Start with: archmate ask "introduce this system" --repo FOLDER_OR_URL\n'
        "`archmate COMMAND --help` lists a command's arguments, and `archmate --version` prints the version."
    )


def _unknown_command(word: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word, COMMANDS, n=1)
    advice = (
        f"Did you mean `{close[0]}`?" if close else "`archmate --help` lists them; `archmate ask` takes plain words."
    )
    return f"There is no command {word!r}. {advice}"
