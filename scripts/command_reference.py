"""Print docs/commands.md from the commands' own parsers. `make docs` runs it."""

from collections import Counter

from archmate.ui.cli.commands import COMMANDS

_UNIVERSAL = ("help", "lang", "config", "format")
_IN_THE_HEAD = (
    "A branch, tag or commit",
    "Save the report in this file",
    "Save the result in this file",
    "Let --output replace a file",
)
_USUAL_FORMATS = ["text", "json", "markdown", "html"]
_MIN_SHARING_COMMANDS = 3
_HEAD = """\
# Commands

`make docs` generates this page. Results go to standard output and progress to standard error.

| Exit code | Meaning |
|---|---|
| 0 | Done, with no finding of error severity |
| 1 | There are findings of error severity |
| 2 | The job could not be done, or `check` had nothing to check |
| 130, 141 | Interrupted; the output pipe was closed |

## Shared arguments

Every command takes `--config FILE` and `--lang en|zh`; JSON is in English unless `--lang zh` is given.
`--format` is `text`, `json`, `markdown` or `html`, unless a command says otherwise.
One that reads a folder or git URL takes `--ref`: a branch, tag or commit. `-o, --output FILE` saves the result,
and `--force` lets it replace a file. A command takes these where its usage names them:
"""


def arguments(command):
    actions = command.parser()._actions
    return [action for action in actions if action.dest not in _UNIVERSAL and action.help not in _IN_THE_HEAD]


def description(action):
    name = ", ".join(action.option_strings) or action.metavar
    value = " VALUE" if action.option_strings and action.nargs != 0 else ""
    choices = f": {', '.join(action.choices)}" if action.choices and action.option_strings else ""
    return f"- `{name}{value}`: {action.help.replace('%%', '%')}{choices}"


def formats(command):
    choices = next((list(action.choices) for action in command.parser()._actions if action.dest == "format"), None)
    if choices is None:
        return " No `--format`."
    if choices[: len(_USUAL_FORMATS)] != _USUAL_FORMATS:
        return f" Formats: {', '.join(choices)}."
    more = choices[len(_USUAL_FORMATS) :]
    return f" More formats: {', '.join(more)}." if more else ""


def section(command, shared):
    actions = arguments(command)
    places = [
        f"[{action.metavar}]" if action.nargs else action.metavar for action in actions if not action.option_strings
    ]
    options = [
        f"[{action.option_strings[0]}]" for action in actions if action.option_strings and description(action) in shared
    ]
    usage = " ".join(["archmate", command.name, *places, *options])
    own = "\n".join(line for line in map(description, actions) if line not in shared)
    saves = any(action.dest == "output" for action in command.parser()._actions)
    lacks = "" if saves else " No `--output`."
    return f"## {command.name}\n\n`{usage}`\n\n{command.summary}.{formats(command)}{lacks}\n\n{own}".rstrip()


if __name__ == "__main__":
    counts = Counter(description(action) for command in COMMANDS.values() for action in arguments(command))
    shared = [line for line, count in counts.items() if count >= _MIN_SHARING_COMMANDS]
    print("\n\n".join(["\n".join([_HEAD, *shared]), *(section(command, shared) for command in COMMANDS.values())]))
