"""Every function, as its module declares it in its docstring (see CONTRIBUTING.md). None is imported until it is used.

A function's module has a class `Arguments` and `run(arguments, job)`, which returns a dataclass. The command, the
chat action, the model's tool, the HTTP route and the MCP tool all derive from those two.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

from archmate.declared import declared
from archmate.functions.arguments import Parameter, build, parameters_of
from archmate.functions.job import Job
from archmate.phrase import Phrase


class Function(NamedTuple):
    name: str
    module: str
    """The name of its module in this package, and of its view in `ui.views`."""
    command: str | None
    summary: Phrase
    routed: bool
    """A request in plain words can lead to it. Its examples are in `examples/<name>.txt`."""
    narrated: bool
    """It computes its result, which a model can then put into words."""
    fixed: Mapping[str, str]
    tool: str | None
    """What an agent reads to choose among the tools."""

    @property
    def parameters(self) -> list[Parameter]:
        return [parameter for parameter in parameters_of(self._code.Arguments) if parameter.name not in self.fixed]

    @property
    def offered_parameters(self) -> list[Parameter]:
        """Those that a model, a page or an agent may set."""
        return [parameter for parameter in self.parameters if not parameter.terminal_only]

    def run(self, arguments: Mapping[str, object], job: Job) -> Any:
        return self._code.run(build(self._code.Arguments, {**arguments, **self.fixed}), job)

    @property
    def _code(self) -> Any:
        return import_module(f"archmate.functions.{self.module}")


def _function(fields: Mapping[str, str]) -> Function:
    traits = fields.get("is", "").split(", ")
    argument, _, value = fields.get("fixed", "").partition("=")
    return Function(
        name=fields["function"],
        module=fields["module"],
        command=fields.get("command"),
        summary=Phrase(fields["summary"], fields.get("chinese", fields["summary"])),
        routed="routed" in traits,
        narrated="narrated" in traits,
        fixed={argument: value} if argument else {},
        tool=fields.get("tool", fields["summary"] if "routed" in traits else None),
    )


_LISTED_FIRST = (
    "intro layers check endpoints domain explain api_gen design spec_from_doc spec_check spec_fmt spec_draw deps "
    "init baseline route fleet"
)
_RANKS = {module: rank for rank, module in enumerate(_LISTED_FIRST.split())}
_ALL = sorted(map(_function, declared("functions", "function")), key=lambda one: _RANKS.get(one.module, len(_RANKS)))

FUNCTIONS = {function.name: function for function in _ALL}
ROUTED = {function.name: function for function in _ALL if function.routed}
TOOLS = {function.name: function for function in _ALL if function.tool}
"""What a conversation, an agent or an HTTP client may call. None of them writes a file."""
