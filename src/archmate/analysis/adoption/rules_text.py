"""Writing an inferred architecture as a rules file."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from archmate.analysis.adoption.boundaries import IntendedModule
from archmate.analysis.adoption.intent import IntendedLayer, Intent
from archmate.analysis.conventions import OWN_CONVENTION, LeftOut
from archmate.analysis.recovery.styles import TITLES
from archmate.phrase import Lang, Phrase, translate
from archmate.spec import quote
from archmate.spec.rule_types import RULE_TYPES

_WIDTH, _INDENT = 104, "    "
_FOUND = Phrase("The architecture that `archmate init` found: {}.", "`archmate init` 识别出的架构：{}。")
_EDIT = Phrase(
    "Edit freely. `archmate check` fails on any error that archmate.baseline does not list.",
    "可随意修改。凡是 archmate.baseline 中没有记录的错误，都会让 `archmate check` 失败。",
)
_REST = Phrase("Common conventions for REST endpoints. They only warn.", "常见的 REST 接口约定，只产生警告。")
_LAYERS = Phrase(
    "The innermost match wins. Files in no layer are free.", "以最内层的匹配为准；不属于任何层的文件不受限制。"
)
_ARROWS = Phrase(
    '"a" dependedOn "b" lets a use b. Any other use between layers is a finding.',
    '"a" dependedOn "b" 表示 a 可以使用 b；其他跨层依赖都算违规。',
)
_MODULES = Phrase(
    "A module may use those that it lists and the shared ones, through what they make public.",
    "模块只能使用其 uses 中列出的模块和共享模块，且只能使用它们公开的部分。",
)
_SERVICES = Phrase("A service may call those that it lists.", "服务只能调用其 calls 中列出的服务。")
_CYCLES = Phrase("The cycles in the baseline may stay, but not grow.", "基线中的循环可以保留，但不能扩大。")
_BREAKING = Phrase(
    'Checked with --since. Accept an intended one with a line such as accept("DELETE /orders/{id}").',
    '在使用 --since 时检查。有意为之的变更可用一行接受，例如 accept("DELETE /orders/{id}")。',
)
_UNGUARDED = Phrase(
    "Most writes here are open, so only one that loses its guard is a finding, with --since.",
    "此处多数写操作本就开放，因此只有失去保护的才算违规（需使用 --since）。",
)


class RulesText:
    def __init__(self, lang: Lang) -> None:
        self._lang = lang

    def of(self, intent: Intent, left_out: Sequence[LeftOut] = ()) -> str:
        head = [self._comment(_FOUND.fill(TITLES[intent.style])), self._comment(_EDIT), "format_version(1)"]
        rest = [self._comment(_REST), 'include("preset:rest")'] if intent.has_api else []
        cycles = [self._comment(_CYCLES), *(_call("no_new_cycles", [among]) for among in intent.acyclic)]
        structure = [self._layers(intent.layers), self._modules(intent.modules), self._services(intent), cycles]
        api = _block("rest_api", self._api(intent, left_out)) if intent.has_api else []
        return "\n".join(_spaced([head, rest, _block("foundation", _spaced(structure)), api])) + "\n"

    def _layers(self, layers: list[IntendedLayer]) -> list[str]:
        if not layers:
            return []
        declared = [line for layer in layers for line in _part("layer", layer.name, _calls("path", layer.paths))]
        arrows = [
            f"{quote(layer.name)} dependedOn {_call('listOf', row) if len(row) > 1 else quote(row[0])}"
            for layer in layers
            for row in _rows(layer.may_use, _WIDTH - len(layer.name) - len("dependedOn listOf"))
        ]
        body = [self._comment(_LAYERS), *declared, "", self._comment(_ARROWS), *_block("dependency", arrows)]
        return _block("layered", body)

    def _modules(self, modules: list[IntendedModule]) -> list[str]:
        body = [self._comment(_MODULES)]
        for module in modules:
            statements = _calls("path", module.paths)
            statements += [_call("shared", filter(None, [module.shared_within]))] if module.shared else []
            statements += _calls("uses", module.uses) + _calls("public", module.public)
            body += _part("module", module.name, statements + _calls("internal", module.internal))
        return _block("modules", body) if modules else []

    def _services(self, intent: Intent) -> list[str]:
        body = [line for name, calls in intent.services for line in _part("service", name, _calls("calls", calls))]
        return _block("services", [self._comment(_SERVICES), *body]) if body else []

    def _api(self, intent: Intent, left_out: Sequence[LeftOut]) -> list[str]:
        statements = {rule.id: rule.statement for rule in RULE_TYPES}
        lines = [self._comment(_BREAKING), "no_breaking_changes() {", "}"]
        if intent.unguarded:
            lines += _block("no_open_writes()", [self._comment(_UNGUARDED), *_calls("unguarded", intent.unguarded)])
        else:
            lines.append("no_open_writes()")
        for rule, reason in left_out:
            lines += [self._comment(OWN_CONVENTION.fill(reason)), f'{statements[rule]} {{ severity("off") }}']
        return lines

    def _comment(self, text: str) -> str:
        return f"// {translate(text, self._lang)}"


def _block(head: str, body: Iterable[str]) -> list[str]:
    return [f"{head} {{", *(indent(line, _INDENT) for line in body), "}"]


def _spaced(sections: Iterable[list[str]]) -> list[str]:
    return [line for section in sections if section for line in ("", *section)][1:]


def _part(kind: str, name: str, statements: list[str]) -> list[str]:
    head = _call(kind, [name])
    line = f"{head} {{ {'; '.join(statements)} }}" if statements else head
    return [line] if len(line) <= _WIDTH else _block(head, statements)


def _calls(name: str, values: list[str]) -> list[str]:
    return [_call(name, row) for row in _rows(values, _WIDTH - len(name))]


def _call(name: str, values: Iterable[str]) -> str:
    return f"{name}({', '.join(map(quote, values))})"


def _rows(values: list[str], width: int) -> Iterator[list[str]]:
    """As many as fit on each line."""
    row: list[str] = []
    for value in values:
        if row and len(_call("", [*row, value])) > width:
            yield row
            row = []
        row.append(value)
    if row:
        yield row
