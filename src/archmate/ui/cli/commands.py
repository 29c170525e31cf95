"""Every command: one for each function that has a name for it, and those that start an interface."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

from archmate.errors import UsageError
from archmate.functions.arguments import build, parameters_of
from archmate.functions.job import Job
from archmate.functions.output import Output
from archmate.functions.registry import FUNCTIONS, Function
from archmate.functions.results import exit_code
from archmate.ui.cli.console import Console
from archmate.ui.cli.parser import Parser, command_parser
from archmate.ui.render import formats_of, render


class FunctionCommand(NamedTuple):
    name: str
    summary: str
    function: Function

    def parser(self) -> Parser:
        parser = command_parser(self.name, self.summary, self.function.parameters, formats_of(self.function))
        if self.function.narrated:
            parser.add_argument("--explain", action="store_true", help="Have a model put the result into words")
        if self._saves_report:
            parser.add_argument("-o", "--output", help="Save the report in this file")
            parser.add_argument("--force", action="store_true", help="Let --output replace a file")
        return parser

    def run(self, values: Mapping[str, object], job: Job, console: Console) -> int:
        arguments = dict(values)
        explain = arguments.pop("explain", False)
        file, force = (arguments.pop("output"), arguments.pop("force")) if self._saves_report else (None, False)
        if explain and file:
            raise UsageError("--explain streams, so it does not go with --output.")
        if explain:
            from archmate.ui.cli.ask import run_explained

            return run_explained(self.function, arguments, job, console)
        output = Output(str(file or ""), bool(force), job)
        result = self.function.run(arguments, job)
        report = render(self.function, result, console.format, console.lang, colour=console.colour and not file)
        if console.format == "html" or (file and console.format == "markdown"):
            report = self._with_origin(report, arguments, job, console)
        if file:
            output.save(report.removesuffix("\n") + "\n")
        else:
            console.show(report)
        return exit_code(result)

    @staticmethod
    def _with_origin(report: str, arguments: Mapping[str, Any], job: Job, console: Console) -> str:
        """A report that is passed on must say which repositories and commits it is about."""
        from archmate.ui.render.origin import with_origin

        sources = [arguments["repo"] or ".", *(arguments.get("more") or ())] if "repo" in arguments else []
        repositories = [job.repository(source, arguments.get("ref"), refresh=False) for source in sources]
        return with_origin(report, console.format, repositories, console.lang)

    @property
    def _saves_report(self) -> bool:
        """A function that writes files itself has its own meaning for these options."""
        return not any(parameter.name in ("output", "force") for parameter in self.function.parameters)


class InterfaceCommand(NamedTuple):
    """`ui/cli/<name>.py` has `Arguments`, `main(arguments, job, console) -> int` and, if it reports, `FORMATS`."""

    name: str
    summary: str

    def parser(self) -> Parser:
        formats = getattr(self._code, "FORMATS", ())
        return command_parser(self.name, self.summary, parameters_of(self._code.Arguments), formats)

    def run(self, values: Mapping[str, object], job: Job, console: Console) -> int:
        return int(self._code.main(build(self._code.Arguments, values), job, console))

    @property
    def _code(self) -> Any:
        return import_module(f"archmate.ui.cli.{self.name}")


_ALL: list[FunctionCommand | InterfaceCommand] = [
    InterfaceCommand("ask", "Say what you want, in English or Chinese"),
    InterfaceCommand("chat", "Talk about a repository in the terminal"),
    *(
        FunctionCommand(function.command, function.summary, function)
        for function in FUNCTIONS.values()
        if function.command
    ),
    InterfaceCommand("report", "Save the introduction, review, findings and explorer as one HTML file"),
    InterfaceCommand("serve", "Serve the web chat and the OpenAI-compatible gateway"),
    InterfaceCommand("mcp", "Serve the functions to a coding agent over MCP"),
    InterfaceCommand("conversations", "List, export or delete stored conversations"),
    InterfaceCommand("completion", "Print the shell completion script"),
]
COMMANDS = {command.name: command for command in _ALL}
