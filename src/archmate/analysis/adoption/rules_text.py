"""Writing inferred layers as a rules file."""

from collections.abc import Iterator

from archmate.analysis.adoption.intent import IntendedLayer, Intent
from archmate.analysis.recovery.styles import TITLES
from archmate.phrase import Lang, Phrase, translate
from archmate.spec import quote

_WIDTH = 116
_STYLED = Phrase("The architecture that `archmate init` found: {}.", "`archmate init` 识别出的架构：{}。")
_ORDERED = Phrase(
    "`archmate init` found no layered style, so the largest modules keep the order that most of the code follows.",
    "`archmate init` 未发现分层风格，因此按多数代码遵循的依赖顺序排列主要模块。",
)
_FLAT = Phrase(
    "`archmate init` found no modules that use each other, so these rules only forbid cycles between files.",
    "`archmate init` 未发现相互调用的模块，因此这里只禁止文件之间的循环依赖。",
)
_EDIT = Phrase(
    "Edit freely. `archmate check` fails on any error that archmate.baseline does not list.",
    "可随意修改。凡是 archmate.baseline 中没有记录的错误，都会让 `archmate check` 失败。",
)
_REST = Phrase("Common conventions for REST endpoints.", "常见的 REST 接口约定。")
_LAYERS = Phrase(
    "The innermost match wins. Files in no layer are free.", "以最内层的匹配为准；不属于任何层的文件不受限制。"
)
_ARROWS = Phrase(
    '"a" dependedOn "b" lets a use b. Any other use between layers is a finding.',
    '"a" dependedOn "b" 表示 a 可以使用 b；其他跨层依赖都算违规。',
)
_MORE = Phrase(
    'To go further, add no_cycles("packages") here or include("preset:naming") at the top.',
    '如需更严格，可在此添加 no_cycles("packages")，或在文件开头添加 include("preset:naming")。',
)


def rules_text(intent: Intent, has_endpoints: bool, lang: Lang) -> str:
    def comment(text: str, depth: int = 0) -> str:
        return f"{'    ' * depth}// {translate(text, lang)}"

    found = (
        _FLAT if not intent.layers else _ORDERED if intent.style == "unknown" else _STYLED.fill(TITLES[intent.style])
    )
    lines = [comment(found), comment(_EDIT), "format_version(1)", ""]
    if has_endpoints:
        lines += [comment(_REST), 'include("preset:rest")', ""]
    if not intent.layers:
        return "\n".join([*lines, "foundation {", '    no_cycles("files")', "}", ""])
    lines += ["foundation {", "    layered {", comment(_LAYERS, 2)]
    lines += [line for layer in intent.layers for line in _layer(layer)]
    lines += ["", comment(_ARROWS, 2), "        dependency {"]
    lines += [line for layer in intent.layers if layer.may_use for line in _arrows(layer)]
    return "\n".join([*lines, "        }", comment(_MORE, 2), "    }", "}", ""])


def _layer(layer: IntendedLayer) -> list[str]:
    start, globs = f"        layer({quote(layer.name)}) {{", list(map(quote, layer.paths))
    if len(line := f"{start} path({', '.join(globs)}) }}") <= _WIDTH:
        return [line]
    return [start, *(f"            path({glob})" for glob in globs), "        }"]


def _arrows(layer: IntendedLayer) -> Iterator[str]:
    """One statement for each line's worth of names."""
    start = f"            {quote(layer.name)} dependedOn "
    rows: list[list[str]] = [[]]
    for name in map(quote, layer.may_use):
        if rows[-1] and len(f"{start}listOf({', '.join([*rows[-1], name])})") > _WIDTH:
            rows.append([])
        rows[-1].append(name)
    return (start + (f"listOf({', '.join(row)})" if len(row) > 1 else row[0]) for row in rows)
