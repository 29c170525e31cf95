"""The table of functions. A function's module is imported only when it is used.

A function's module has a class `Arguments` and `run(arguments, job)`, which returns a dataclass. The command, the
chat action, the model's tool, the HTTP route and the MCP tool all derive from those two.
"""

from collections.abc import Mapping
from importlib import import_module
from types import MappingProxyType
from typing import Any, NamedTuple, cast, get_type_hints

from archmate.functions.arguments import Parameter, build, parameters_of
from archmate.functions.job import Job
from archmate.phrase import Phrase


class Function(NamedTuple):
    name: str
    module: str
    """The name of its module in this package, and of its view in `ui.views`."""
    summary: Phrase
    command: str | None = None
    routed: bool = False
    """A request in plain words can lead to it. Its examples are in `examples/<name>.txt`."""
    narrated: bool = False
    """It computes its result, which a model can then put into words."""
    fixed: Mapping[str, str] = MappingProxyType({})
    """Arguments that are always set, where one module serves several functions."""
    tool: str | None = None
    """What an agent reads to choose among the tools."""

    @property
    def parameters(self) -> list[Parameter]:
        return [parameter for parameter in parameters_of(self._code.Arguments) if parameter.name not in self.fixed]

    @property
    def offered_parameters(self) -> list[Parameter]:
        """Those that a model, a page or an agent may set."""
        return [parameter for parameter in self.parameters if not parameter.terminal_only]

    @property
    def result_type(self) -> type:
        return cast(type, get_type_hints(self._code.run)["return"])

    def run(self, arguments: Mapping[str, object], job: Job) -> Any:
        return self._code.run(build(self._code.Arguments, {**arguments, **self.fixed}), job)

    @property
    def _code(self) -> Any:
        return import_module(f"archmate.functions.{self.module}")


_ALL = (
    Function(
        "introduce_system",
        "intro",
        Phrase("Introduce the system", "介绍这个系统"),
        command="intro",
        routed=True,
        narrated=True,
        tool="Start here in an unfamiliar repository. Gives its purpose, languages, frameworks, modules, entry points "
        "and the files to read first.",
    ),
    Function(
        "layered_style",
        "layers",
        Phrase("Recover and draw the layers", "分析并绘制分层架构"),
        command="layers",
        routed=True,
        narrated=True,
        tool="Recovers the architecture from the code: the `style` (such as mvc, ddd or hexagonal), the files of each "
        "layer, the dependencies between layers, and cycles. For violations of rules, call `check`.",
    ),
    Function(
        "check",
        "check",
        Phrase("Check the code against its rules", "按规范检查代码"),
        command="check",
        narrated=True,
        tool="Call after editing. Checks all rules (layers, cycles, naming, REST API) and gives `findings` with file, "
        "line and a fix, and what was left `unchecked`. Pass since='HEAD' to see only what uncommitted edits "
        "have changed.",
    ),
    Function(
        "foundation_governance",
        "check",
        Phrase("Check layers, cycles and naming", "检查基础规范"),
        routed=True,
        narrated=True,
        fixed={"only": "foundation"},
        tool="Like `check`, for the rules on layer dependencies, cycles, forbidden libraries and naming only.",
    ),
    Function(
        "api_governance",
        "check",
        Phrase("Check the REST API against its rules", "检查 API 规范"),
        routed=True,
        narrated=True,
        fixed={"only": "api"},
        tool="Like `check`, for the REST rules only: paths, HTTP methods, status codes and duplicate routes.",
    ),
    Function(
        "list_endpoints",
        "endpoints",
        Phrase("List the HTTP endpoints", "列出所有接口"),
        command="endpoints",
        routed=True,
        narrated=True,
        tool="Lists the HTTP endpoints that the code declares: method, full path, handler, file, line and status "
        "codes. Filter by `method`, `path`, `within` or `access`, since a large API takes many pages.",
    ),
    Function(
        "domain_model",
        "domain",
        Phrase("Show entities and their relations", "展示领域模型"),
        command="domain",
        routed=True,
        narrated=True,
        tool="Lists the entities with their files and fields, and the relations between them. A large model comes in "
        "pages: pass `entity` to get just one entity and its neighbours.",
    ),
    Function(
        "trace",
        "trace",
        Phrase("Trace code to its tables, topics and requests", "追踪代码涉及的表、消息和请求"),
        command="trace",
        tool="Follows the calls from an endpoint ('PUT /owners/{id}'), a symbol or a file, also across services. Gives "
        "the `tables` that it reads or writes, its `topics` and `requests`, each with the path, and the `gaps`.",
    ),
    Function(
        "explain_code",
        "explain",
        Phrase("Answer a question about the code", "回答代码问题"),
        command="explain",
        routed=True,
        tool="Finds the code behind a question in plain English or Chinese, such as 'where is an order cancelled'. "
        "Gives `sources` (file and line, best first), and an `answer` if Archmate has a model.",
    ),
    Function(
        "api_generation",
        "api_gen",
        Phrase("Draft a REST API as OpenAPI", "生成 API 设计"),
        command="api-gen",
        routed=True,
        tool="Drafts a new REST API as an OpenAPI document that passes the project's rules and clashes with no "
        "existing endpoint. CRUD for an existing entity needs no model; anything else does. Writes no file.",
    ),
    Function(
        "design_system",
        "design",
        Phrase("Design a system from a requirement", "根据需求设计系统"),
        command="design",
        routed=True,
        tool="Turns a requirement into use cases and bounded contexts, as `dsl`. Pass that back as `previous` to "
        "refine it. Needs a model configured in Archmate, and does not read the repository.",
    ),
    Function(
        "spec_from_document",
        "spec_from_doc",
        Phrase("Turn a written standard into rules", "把规范文档转成规则"),
        command="spec from-doc",
        routed=True,
        tool="Turns a written coding or API standard into rules (`dsl`), and says what became of each clause. Pass "
        "`dsl` to `check` as `rules` to apply it. Needs a model configured in Archmate.",
    ),
    Function(
        "spec_check", "spec_check", Phrase("Find the errors in a rules file", "检查规则文件"), command="spec check"
    ),
    Function("spec_format", "spec_fmt", Phrase("Format a rules file", "格式化规则文件"), command="spec fmt"),
    Function("spec_draw", "spec_draw", Phrase("Draw what a rules file describes", "绘制规则文件"), command="spec draw"),
    Function(
        "services",
        "services",
        Phrase("Map the services and their links", "绘制服务及其调用关系"),
        command="services",
        tool="Lists what is deployed (applications, gateways, databases, brokers) and which connects to which, with "
        "the lines that show it. Call it first for a system of several services.",
    ),
    Function(
        "review",
        "review",
        Phrase("Rank the worst risks", "列出最严重的架构风险"),
        command="review",
        tool="Ranks the worst architectural risks (cycles, oversized code, shared tables, open writes, broken calls, "
        "version clashes, git hotspots), each with evidence and a first step.",
    ),
    Function(
        "find",
        "find",
        Phrase("Find, count or rank things in the code", "查找、统计或排序"),
        command="find",
        tool="Answers a structural question, read as KIND RELATION TARGET: `function calls Cart.add`, `symbol uses "
        "Order`, `type implements Store`, `endpoint writes orders`, `module used-by billing`. With filters alone: "
        "endpoints by path or access, an entity's fields, a library's version, cycles, unused or untested code.",
    ),
    Function(
        "impact",
        "impact",
        Phrase("Show what a change can affect", "分析改动的影响"),
        command="impact",
        tool="Call before changing a symbol, file, table or endpoint. Gives its direct users, and the endpoints, jobs, "
        "services and tests that it reaches, nearest first. Pass since='HEAD' for the uncommitted edits.",
    ),
    Function(
        "depends",
        "depends",
        Phrase("Say whether one thing depends on another", "判断是否存在依赖"),
        command="depends",
        tool="Says whether `source` depends on `target`, with the places or the path if it does.",
    ),
    Function(
        "split",
        "split",
        Phrase("Show what it would take to split a module out", "分析拆分模块的代价"),
        command="split",
        tool="Gives what ties a module to the rest: what it uses, what uses it, and the tables that it shares.",
    ),
    Function("export", "export", Phrase("Export the maps as a LikeC4 model", "导出为 LikeC4 模型"), command="export"),
    Function("graph", "graph", Phrase("Build and export the code graph", "构建并导出代码图"), command="graph"),
    Function(
        "dependencies",
        "deps",
        Phrase("List the dependencies between files", "列出文件依赖"),
        command="deps",
        narrated=True,
        tool="Lists every dependency between two files of the repository, tests included, with its line. It is long: "
        "for an overview call `layered_style`, and for one import `may_import`.",
    ),
    Function("init", "init", Phrase("Write rules and a baseline for today's code", "生成规则和基线"), command="init"),
    Function("baseline", "baseline", Phrase("Prune fixed findings from the baseline", "更新基线"), command="baseline"),
    Function("route", "route", Phrase("Show where a request would be routed", "显示请求的路由结果"), command="route"),
    Function(
        "fleet", "fleet", Phrase("Check many repositories against one rules file", "批量检查多个仓库"), command="fleet"
    ),
    Function("audit", "audit", Phrase("Show what was sent to which model", "查看模型调用记录"), command="audit"),
    Function(
        "doctor", "doctor", Phrase("Try the settings, the encoder and each model", "诊断配置和模型"), command="doctor"
    ),
    Function(
        "may_import",
        "may_import",
        Phrase("Say whether one file may import another", "判断能否导入"),
        tool="Call before adding an import. Says whether the architecture rules let the file `from` depend on `to`, "
        "and gives `allowed`, the `rule`, its `reason` and both layers. Neither file has to exist yet. Fast.",
    ),
    Function(
        "where_does_it_belong",
        "placement",
        Phrase("Say where new code belongs", "判断新代码应放在哪里"),
        tool="Call before creating a file. Gives the `folder` and `layer` for the new code, the existing files that "
        "are most like it, and what each layer may use and how its classes are named.",
    ),
)
"""In the order of `--help`."""

FUNCTIONS = {function.name: function for function in _ALL}
ROUTED = {function.name: function for function in _ALL if function.routed}
TOOLS = {function.name: function for function in _ALL if function.tool}
"""What a conversation, an agent or an HTTP client may call. None of them writes a file."""
