"""Print docs/commands.md from the commands' own parsers. `make docs` runs it."""

from archmate.ui.cli.commands import COMMANDS

_COMMON = ("help", "lang", "config")
_HEAD = """\
# Commands

`make docs` generates this page. Every command also takes `--config FILE` and `--lang en|zh`. Results go to standard
output and progress to standard error. JSON is in English unless `--lang zh` is given.

| Exit code | Meaning |
|---|---|
| 0 | Done, with no finding of error severity |
| 1 | There are findings of error severity |
| 2 | The job could not be done, or `check` had nothing to check |
| 130, 141 | Interrupted; the output pipe was closed |"""


def section(command):
    actions = [action for action in command.parser()._actions if action.dest not in _COMMON]
    words = [
        f"[{action.metavar}]" if action.nargs else action.metavar for action in actions if not action.option_strings
    ]
    rows = [f"| `{spelling(action)}` | {action.help.replace('%%', '%')}{choices(action)} |" for action in actions]
    table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows])
    return f"## {command.name}\n\n{command.summary}: `{' '.join(['archmate', command.name, *words])}`\n\n{table}"


def spelling(action):
    return (
        ", ".join(action.option_strings) + ("" if action.nargs == 0 else " VALUE")
        if action.option_strings
        else action.metavar
    )


def choices(action):
    return f": {', '.join(action.choices)}" if action.choices and action.option_strings else ""


if __name__ == "__main__":
    print("\n\n".join([_HEAD, *map(section, COMMANDS.values())]))
