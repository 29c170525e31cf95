"""Every function, named without importing it.

A function's module has a class `Arguments` and `run(arguments, job)`, which returns a dataclass. The command, the
chat action, the model's tool, the HTTP route and the MCP tool all derive from those two.
"""

from collections.abc import Mapping
from importlib import import_module
from types import MappingProxyType
from typing import Any, NamedTuple

from archmate.functions.arguments import Parameter, build, parameters_of
from archmate.functions.job import Job
from archmate.phrase import Phrase


class Function(NamedTuple):
    name: str
    module: str
    """The name of its module in this package, and of its view in `ui.views`."""
    command: str | None
    summary: Phrase
    routed: bool = False
    """A request in plain words can lead to it. Its examples are in `examples/<name>.txt`."""
    narrated: bool = False
    """It computes its result, which a model can then put into words."""
    fixed: Mapping[str, object] = MappingProxyType({})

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


def _function(name: str, module: str, command: str | None, en: str, zh: str, **traits: Any) -> tuple[str, Function]:
    return name, Function(name, module, command, Phrase(en, zh), **traits)


_COMPUTED = {"routed": True, "narrated": True}

# fmt: off
FUNCTIONS = dict([
    _function("introduce_system", "intro", "intro", "Introduce the system", "介绍这个系统", **_COMPUTED),
    _function("layered_style", "layers", "layers", "Recover and draw the layers", "分析并绘制分层架构", **_COMPUTED),
    _function("check", "check", "check", "Check the code against its rules", "按规范检查代码", narrated=True),
    _function("foundation_governance", "check", None, "Check layers, cycles and naming", "检查基础规范",
              fixed={"only": "foundation"}, **_COMPUTED),
    _function("api_governance", "check", None, "Check the REST API against its rules", "检查 API 规范",
              fixed={"only": "api"}, **_COMPUTED),
    _function("list_endpoints", "endpoints", "endpoints", "List the HTTP endpoints", "列出所有接口", **_COMPUTED),
    _function("domain_model", "domain", "domain", "Show entities and their relations", "展示领域模型", **_COMPUTED),
    _function("explain_code", "explain", "explain", "Answer a question about the code", "回答代码问题", routed=True),
    _function("api_generation", "api_gen", "api-gen", "Draft a REST API as OpenAPI", "生成 API 设计", routed=True),
    _function("design_system", "design", "design", "Design a system from a requirement", "根据需求设计系统",
              routed=True),
    _function("spec_from_document", "spec_from_doc", "spec from-doc", "Turn a written standard into rules",
              "把规范文档转成规则", routed=True),
    _function("spec_check", "spec_check", "spec check", "Find the errors in a rules file", "检查规则文件"),
    _function("spec_format", "spec_fmt", "spec fmt", "Format a rules file", "格式化规则文件"),
    _function("spec_draw", "spec_draw", "spec draw", "Draw what a rules file describes", "绘制规则文件"),
    _function("dependencies", "deps", "deps", "List the dependencies between files", "列出文件依赖", narrated=True),
    _function("init", "init", "init", "Write rules and a baseline for today's code", "生成规则和基线"),
    _function("baseline", "baseline", "baseline", "Prune fixed findings from the baseline", "更新基线"),
    _function("route", "route", "route", "Show where a request would be routed", "显示请求的路由结果"),
    _function("fleet", "fleet", "fleet", "Check many repositories against one rules file", "批量检查多个仓库"),
    _function("may_import", "may_import", None, "Say whether one file may import another", "判断能否导入"),
    _function("where_does_it_belong", "placement", None, "Say where new code belongs", "判断新代码应放在哪里"),
    _function("audit", "audit", "audit", "Show what was sent to which model", "查看模型调用记录"),
    _function("doctor", "doctor", "doctor", "Try the settings, the encoder and each model", "诊断配置和模型"),
])
# fmt: on
ROUTED = {name: function for name, function in FUNCTIONS.items() if function.routed}
TOOLS = ROUTED | {name: FUNCTIONS[name] for name in ("check", "dependencies", "may_import", "where_does_it_belong")}
"""What a conversation, an agent or an HTTP client may call. None of them writes a file."""
