"""A title and a sentence for each rule, for tools that show a finding away from the manual."""

from archmate.phrase import Phrase

DESCRIPTIONS = {
    "layer-dependency": (
        Phrase("Forbidden dependency between layers", "层之间的违规依赖"),
        Phrase(
            "A file uses a layer, context or component that the rules do not let its own use.",
            "文件使用了规则不允许其使用的层、上下文或组件。",
        ),
    ),
    "module-dependency": (
        Phrase("Forbidden dependency between modules", "模块之间的违规依赖"),
        Phrase("A module uses another that the rules do not let it use.", "模块使用了规则不允许其使用的模块。"),
    ),
    "module-internals": (
        Phrase("Use of a module's internals", "使用了模块的内部文件"),
        Phrase("A module is used through a file that it does not make public.", "通过未公开的文件使用了模块。"),
    ),
    "service-call": (
        Phrase("Forbidden call between services", "服务之间的违规调用"),
        Phrase("A service calls another that the rules do not let it call.", "服务调用了规则不允许其调用的服务。"),
    ),
    "table-owner": (
        Phrase("Use of another's table", "使用了他方的数据表"),
        Phrase(
            "Code reads or writes a table that another module or service owns.", "代码读写了属于其他模块或服务的表。"
        ),
    ),
    "new-cycle": (
        Phrase("New dependency cycle", "新的循环依赖"),
        Phrase("A cycle has appeared, or a known one has grown.", "出现了新的循环依赖，或已知的循环扩大了。"),
    ),
    "breaking-change": (
        Phrase("Breaking API change", "破坏性的接口变更"),
        Phrase(
            "An endpoint is gone, or its request or response no longer fits its clients.",
            "接口被删除，或其请求、响应不再兼容现有客户端。",
        ),
    ),
    "open-write": (
        Phrase("Write open to anyone", "任何人都可调用的写操作"),
        Phrase("An endpoint that changes data does not refuse anonymous callers.", "修改数据的接口不拒绝匿名调用。"),
    ),
    "never-reaches": (
        Phrase("Layer reached indirectly", "间接依赖了禁止的层"),
        Phrase(
            "A chain of files leads from one layer to another that it must never reach.",
            "一串文件依赖从某一层通向了它不得触及的层。",
        ),
    ),
    "cycle": (
        Phrase("Dependency cycle", "循环依赖"),
        Phrase(
            "Layers, packages or files depend on each other, so none can change alone.",
            "层、包或文件相互依赖，无法单独修改。",
        ),
    ),
    "independent-modules": (
        Phrase("Dependency between independent modules", "独立模块之间的依赖"),
        Phrase("A module uses a sibling that it must be independent of.", "模块使用了本应与之独立的同级模块。"),
    ),
    "public-files": (
        Phrase("Use of a module's internals", "使用了模块的内部文件"),
        Phrase(
            "A module is used from outside through a file that is not public.", "外部代码通过非公开文件使用了模块。"
        ),
    ),
    "forbidden-library": (
        Phrase("Forbidden library", "禁用的库"),
        Phrase("A file imports a library that the rules forbid there.", "文件导入了规则在此处禁用的库。"),
    ),
    "empty-layer": (
        Phrase("Empty layer", "空的层"),
        Phrase("A layer holds no file, so its rules check nothing.", "层中没有文件，其规则检查不到任何内容。"),
    ),
    "no-layer": (
        Phrase("File in no layer", "不属于任何层的文件"),
        Phrase("A file is in no layer, so no rule on layers covers it.", "文件不属于任何层，分层规则覆盖不到它。"),
    ),
    "unread-source": (
        Phrase("Unread source", "未读取的源码"),
        Phrase(
            "Source that the rules cover could not be read, so it was not checked.",
            "规则覆盖的源码无法读取，因此未被检查。",
        ),
    ),
    "project-name": (
        Phrase("Project name", "项目名称"),
        Phrase("The repository's name does not match the pattern in the rules.", "仓库名称不符合规则中的模式。"),
    ),
    "layer-naming": (
        Phrase("Name that does not fit its layer", "不符合所在层的命名"),
        Phrase("A top-level type is not named as its layer requires.", "顶层类型的命名不符合所在层的要求。"),
    ),
    "naming": (
        Phrase("Naming convention", "命名规范"),
        Phrase("A name breaks the style or an assertion for its kind.", "名称违反了该类名称的风格或断言。"),
    ),
    "uri-construction": (
        Phrase("Path pattern", "路径模式"),
        Phrase("An endpoint's path does not match the pattern in the rules.", "接口路径不符合规则中的模式。"),
    ),
    "duplicate-route": (
        Phrase("Duplicate route", "重复的路由"),
        Phrase(
            "Two handlers in one application serve the same method and path.",
            "同一应用中有两个处理器对应相同的方法和路径。",
        ),
    ),
    "http-action": (
        Phrase("HTTP method", "HTTP 方法"),
        Phrase("An endpoint accepts a method that the rules do not list.", "接口接受了规则未列出的方法。"),
    ),
    "status-code": (
        Phrase("Status code", "状态码"),
        Phrase("A handler returns a status code that the rules do not list.", "处理器返回了规则未列出的状态码。"),
    ),
    "uri-verb": (
        Phrase("Verb in a path", "路径中的动词"),
        Phrase("A path holds a verb that the HTTP method already says.", "路径中含有 HTTP 方法已经表达的动词。"),
    ),
    "uri-plural": (
        Phrase("Singular collection", "单数形式的集合"),
        Phrase("A path names a collection in the singular.", "路径用单数名词表示集合。"),
    ),
    "uri-case": (
        Phrase("Letter case of a path", "路径的大小写"),
        Phrase("A path has capitals or underscores.", "路径中含有大写字母或下划线。"),
    ),
    "uri-extension": (
        Phrase("File extension in a path", "路径中的扩展名"),
        Phrase("A path ends in a file extension such as .json.", "路径以 .json 等扩展名结尾。"),
    ),
    "uri-trailing-slash": (
        Phrase("Trailing slash", "末尾的斜杠"),
        Phrase("A path other than / ends in a slash.", "除 / 之外的路径以斜杠结尾。"),
    ),
    "uri-version": (
        Phrase("Unversioned path", "没有版本的路径"),
        Phrase("A path has no version segment such as v1.", "路径中没有 v1 之类的版本段。"),
    ),
    "entity-in-api": (
        Phrase("Entity in the API", "接口暴露了实体"),
        Phrase("A request or response is an entity that is mapped to a database.", "请求或响应是映射到数据库的实体。"),
    ),
    "openapi-drift": (
        Phrase("Code and OpenAPI differ", "代码与 OpenAPI 不一致"),
        Phrase(
            "An endpoint is in only one of the code and its OpenAPI files.",
            "某个接口只存在于代码或 OpenAPI 文件其中之一。",
        ),
    ),
    "security": (
        Phrase("Security rule", "安全规则"),
        Phrase(
            "A model judged that an endpoint breaks a security rule written in prose.",
            "模型判定接口违反了以文字描述的安全规则。",
        ),
    ),
    "misc": (
        Phrase("Prose rule", "文字规则"),
        Phrase(
            "A model judged that an endpoint breaks a rule written in prose.", "模型判定接口违反了以文字描述的规则。"
        ),
    ),
}


def describe_rule(rule: str) -> tuple[str, str]:
    return DESCRIPTIONS.get(rule) or (rule, Phrase("The code breaks the rule {}.", "代码违反了规则 {}。").fill(rule))
