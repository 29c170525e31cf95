"""Command-line parsers, derived from typed arguments."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from archmate.errors import UsageError
from archmate.functions.arguments import Parameter


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def _formatter(prog: str) -> argparse.HelpFormatter:
    return argparse.HelpFormatter(prog, width=100)  # argparse would import shutil on every run to find the width


def command_parser(command: str, summary: str, parameters: Sequence[Parameter], formats: Sequence[str]) -> Parser:
    parser = Parser(
        prog=f"archmate {command}", description=f"{summary}.", allow_abbrev=False, formatter_class=_formatter
    )
    repo_is_positional = not any(parameter.positional for parameter in parameters)
    for parameter in parameters:
        _add(parser, parameter, parameter.positional or (parameter.name == "repo" and repo_is_positional))
    if formats:
        parser.add_argument("--format", choices=formats, default="text", help="How to write the result")
    parser.add_argument("--lang", choices=("en", "zh"), help="The language of the report")
    parser.add_argument("--config", metavar="FILE", help="The settings, in place of the user's archmate.toml")
    return parser


def _add(parser: Parser, parameter: Parameter, positional: bool) -> None:
    has_default = parameter.default not in (None, False, "", ())
    help = f"{parameter.help} (default: {parameter.default})" if has_default else parameter.help
    options: dict[str, Any] = {"help": help.replace("%", "%%")}
    if parameter.type is bool:
        options["action"] = "store_true"
    else:
        options |= {"type": parameter.type, "choices": parameter.choices or None}
    if positional:
        count = "*" if parameter.many else None if parameter.required else "?"
        parser.add_argument(parameter.name, metavar=parameter.name.upper(), **options, nargs=count)
        return
    if parameter.many:
        options["action"] = "append"
    flags = [f"-{parameter.short}"] if parameter.short else []
    flags.append(f"--{parameter.name.replace('_', '-')}")
    parser.add_argument(*flags, required=parameter.required, **options)
