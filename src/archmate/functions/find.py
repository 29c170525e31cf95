"""Things of a kind, filtered, related, counted and ranked."""

from archmate.analysis.queries.answer import Answer
from archmate.analysis.queries.finding import find
from archmate.analysis.queries.query import Access, Form, Kind, Lack, Level, Method, Query, Rank, Relation, Role
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.current_facts import current_codebase
from archmate.functions.job import Job
from archmate.phrase import Phrase


class Arguments(RepoArguments):
    kind: Kind = argument(
        Phrase("What to list. A symbol is a type or a top-level function", "要列出的种类"), positional=True
    )
    relation: Relation | None = argument(Phrase("How they stand to the target", "与目标的关系"), None, positional=True)
    target: str | None = argument(
        Phrase("A name, a path, 'GET /x', KIND:NAME, KIND:* or role:ROLE. Leave out for anything", "目标的名称或路径"),
        None,
        positional=True,
    )
    transitive: bool = argument(Phrase("Follow the relation through any number of steps", "包含间接关系"), False)
    negate: bool = argument(Phrase("List those that are not so related", "列出没有该关系的"), False)
    tests: bool = argument(Phrase("List tests too", "同时列出测试代码"), False)
    name: str | None = argument(Phrase("Part of the name, or a glob", "名称的一部分，或通配符"), None)
    within: str | None = argument(
        Phrase("The service, module, folder or type that holds them", "所在的服务、模块、目录或类型"), None
    )
    outside: str | None = argument(Phrase("A service, module or folder to leave out", "要排除的服务、模块或目录"), None)
    among: tuple[str, ...] = argument(Phrase("Consider only those of this name", "只考虑这些名称"), ())
    method: Method | None = argument(Phrase("An endpoint's method", "接口的方法"), None)
    path: str | None = argument(Phrase("Part of an endpoint's path, or a glob", "接口路径的一部分，或通配符"), None)
    access: Access | None = argument(Phrase("Whether an endpoint refuses anonymous callers", "接口是否需要认证"), None)
    tag: str | None = argument(
        Phrase("An annotation, a modifier or a sort, such as interface or database", "注解、修饰符或类别"), None
    )
    role: Role | None = argument(
        Phrase("The role of the code. Tests are left out unless asked for", "代码的角色"), None
    )
    without: Lack | None = argument(Phrase("What they lack. Only a request can lack an endpoint", "缺少的内容"), None)
    level: Level | None = argument(Phrase("What a cycle is made of", "循环依赖的层级"), None)
    rank: Rank | None = argument(Phrase("List the top ten by this measure", "排序依据"), None)
    top: int | None = argument(Phrase("How many to list", "列出的数量"), None)
    answer: Form = argument(Phrase("The form of the headline", "回答的形式"), "list")


def run(arguments: Arguments, job: Job) -> Answer:
    query = Query._make(getattr(arguments, name) for name in Query._fields)
    with current_codebase(arguments, job) as codebase:
        if query.rank == "changes" and not codebase.repository.export:
            job.confine_history(codebase.repository.root)
        return find(codebase, query)
