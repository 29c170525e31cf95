"""Oversized classes, files and functions, and hubs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from archmate.analysis.queries.wording import number_of
from archmate.analysis.review.risk import Candidate, Evidence, Risk, scaled
from archmate.analysis.review.survey import Survey
from archmate.graph.columns import NODE, NONE
from archmate.phrase import Phrase, counted

_MAX_ACCESSOR_LINES = 5
_MIN_LINES_OF_LOGIC, _MANY_FUNCTIONS, _MIN_LINES_OF_A_FUNCTION = 500, 50, 300
_MIN_NEIGHBOURS, _FEW_FILES, _LONG_FUNCTION = 10, 4, 50
_MAX_OF_A_KIND = 10
_ONLY_DATA, _DIVIDED = 0.6, 0.75
"""A Go type whose methods fill many files is already divided."""

_OVERSIZED = Phrase("{} is oversized: {} with {} of code", "{} 过大：{}，共 {}代码")
_LONG = Phrase("{} is oversized: one function of {}", "{} 过大：单个函数长达 {}")
_OVERSIZED_WHY = Phrase(
    "At this size it has several jobs, so unrelated changes meet in it and none can be tested or reviewed alone.",
    "这样的规模意味着它身兼数职，互不相关的改动都汇集于此，难以单独测试和评审。",
)
_EXTRACT_GROUP = Phrase(
    "Move out {} and the {} that only it calls ({} in all).", "先把 {} 及只有它调用的 {}（共 {}）移出去。"
)
_EXTRACT_LONGEST = Phrase(
    "Group its functions by what they work on, and move one group out. The longest is {} ({}).",
    "按处理的对象给函数分组，先移出一组。最长的函数是 {}（{}）。",
)
_BREAK_UP = Phrase(
    "Give each of its steps a function of its own, starting with one that shares few variables with the rest.",
    "把其中的各个步骤提取为独立的函数，先从与其余部分共用变量最少的一步开始。",
)
_BREAK_UP_NAMED = Phrase("Break up {} ({}).", "先拆分 {}（{}）。")
_SPLIT_BY_REASON = Phrase(
    "See which part its commits keep changing, and move that to a file of its own.",
    "看看历次提交反复改动的是哪一部分，把它移到单独的文件。",
)
_HUB = Phrase("{} is a hub: {} call it, and it calls {}", "{} 是枢纽：被 {}调用，又调用了 {}")
_HUB_WHY = Phrase(
    "A change in anything that it calls can reach all of its callers, and none of them can be used without the rest.",
    "它所调用的任何代码一旦变化，都可能波及它的全部调用方，这些调用方也无法脱离其余部分单独使用。",
)
_HUB_STEP = Phrase(
    "Separate what most callers need from the rest, starting with {}, which {} call.",
    "把多数调用方需要的部分与其余部分分开，先从被 {1}调用的 {0} 开始。",
)
_WITH = Phrase("{} ({})", "{}（{}）")
_MOST_CALLED = Phrase("{}, called from {}", "{}，被 {}调用")


class Function(NamedTuple):
    lines: int
    name: str
    file: str
    line: int
    number: int


def is_a_list(survey: Survey, path: str) -> bool:
    """Of many short functions, such as settings or options, which grows by entries that do not affect each other."""
    lengths = [function.lines for function in _functions(survey, survey.graph.in_file(path))]
    return (
        len(lengths) >= _MANY_FUNCTIONS
        and sum(lengths) <= 2 * _MAX_ACCESSOR_LINES * len(lengths)
        and max(lengths) < _LONG_FUNCTION
    )


def longest_function_in(survey: Survey, path: str) -> list[Evidence]:
    found = max(_functions(survey, survey.graph.in_file(path)), default=None)
    is_long = found and found.lines >= _LONG_FUNCTION
    return [Evidence(path, found.line, _WITH.fill(found.name, _lines(found.lines)))] if found and is_long else []


def first_step_in(survey: Survey, path: str) -> Phrase:
    functions = sorted(_functions(survey, survey.graph.in_file(path)), reverse=True)
    if not functions or functions[0].lines <= _MAX_ACCESSOR_LINES:
        return _SPLIT_BY_REASON
    if 2 * functions[0].lines > sum(function.lines for function in functions):
        return _BREAK_UP_NAMED.fill(functions[0].name, _lines(functions[0].lines))
    return _first_extraction(survey, functions)


def oversized(survey: Survey) -> list[Candidate]:
    """A class with its methods, or the top-level functions of a file. Accessors and doc comments do not count."""
    graph, units = survey.graph, defaultdict(list)
    for function in _functions(survey, graph.of_kind("function")):
        owner = graph.outermost(function.number)
        is_method = graph.kinds[owner] == NODE["type"]
        units[owner if is_method else graph.in_file(function.file)[0]].append(function)
    found = (_oversized(survey, unit, sorted(functions, reverse=True)) for unit, functions in units.items())
    return sorted(filter(None, found), key=lambda candidate: -candidate.weight)[:_MAX_OF_A_KIND]


def _functions(survey: Survey, numbers: Iterable[int]) -> Iterator[Function]:
    graph = survey.graph
    for number in numbers:
        if graph.kinds[number] == NODE["function"] and survey.is_own(number):
            path, line, last = graph.file(number), graph.lines[number], graph.end_lines[number]
            prose = (
                sum(at in survey.docstring_lines(path) for at in range(line, last + 1)) if path in survey.files else 0
            )
            yield Function(last - line + 1 - prose, graph.names[number], path, line, number)


def _oversized(survey: Survey, unit: int, functions: list[Function]) -> Candidate | None:
    graph, longest = survey.graph, functions[0]
    path, total = graph.file(unit), sum(function.lines for function in functions)
    logic = [function.lines for function in functions if function.lines > _MAX_ACCESSOR_LINES]
    is_large = sum(logic) >= _MIN_LINES_OF_LOGIC or len(logic) >= _MANY_FUNCTIONS
    if path not in survey.files or not (is_large or longest.lines >= _MIN_LINES_OF_A_FUNCTION):
        return None
    evidence = [
        Evidence(found.file, found.line, _WITH.fill(found.name, _lines(found.lines))) for found in functions[:3]
    ]
    if 3 * longest.lines > 2 * total:
        title, step = _LONG.fill(_name(survey, longest.number), _lines(longest.lines)), _BREAK_UP
        evidence = evidence[:1]
    else:
        name = _name(survey, unit)
        title = _OVERSIZED.fill(name, number_of(len(functions), "function"), _lines(total))
        step = _first_extraction(survey, functions)
        evidence.insert(0, Evidence(path, graph.lines[unit], name))
    weight = scaled(sum(logic), 400, 3000, 0.36, 0.85)
    weight *= survey.activity([path]) ** 2  # what is large and never edited was mostly generated or copied
    weight *= 1 if survey.has_logic(path) else _ONLY_DATA
    others = sorted({function.file for function in functions} - {path})
    weight *= 1 if len(others) <= _FEW_FILES else _DIVIDED
    risk = Risk("oversized", title, evidence, _OVERSIZED_WHY, step, [path])
    return Candidate(risk, weight, path, others if len(others) <= _FEW_FILES else ())


def _name(survey: Survey, number: int) -> str:
    """With its file, unless that bears the same name."""
    graph = survey.graph
    name, file = graph.label(number), survey.label(graph.file(number))
    if graph.kinds[number] == NODE["file"]:
        return file
    return name if file.partition(".")[0] == name.partition(".")[0] else _WITH.fill(name, file)


def _first_extraction(survey: Survey, functions: list[Function]) -> Phrase:
    """The function that takes most code with it, short of half: the helpers that nothing else calls."""
    graph, by_number = survey.graph, {function.number: function for function in functions}
    callers = {number: {graph.edge_sources[edge] for edge in graph.into(number)} - {number} for number in by_number}
    half = sum(function.lines for function in functions) / 2

    def group_of(start: int) -> set[int]:
        group, pending = {start}, [start]
        while pending:
            for called in {graph.edge_targets[edge] for edge in graph.out_of(pending.pop())} - group:
                if called in callers and callers[called] <= group:
                    group.add(called)
                    pending.append(called)
        return group

    groups = ((group_of(function.number), function) for function in functions)
    sized = [(sum(by_number[member].lines for member in group), len(group), first) for group, first in groups]
    lines, size, first = max((row for row in sized if row[1] > 1 and row[0] <= half), default=(0, 0, functions[0]))
    if lines > functions[0].lines:
        return _EXTRACT_GROUP.fill(first.name, number_of(size - 1, "function"), _lines(lines))
    return _EXTRACT_LONGEST.fill(functions[0].name, _lines(functions[0].lines))


def hubs(survey: Survey) -> list[Candidate]:
    """Files that both call and are called by many. One that only many call is a stable base, and no risk.

    A subclass is expected to call its base, and reading a property ties the reader to nothing else.
    """
    graph, ties = survey.graph, dict[str, set[tuple[str, str]]]()
    for kind in ("calls", "extends"):
        edges = [(edge, graph.edge_targets[edge]) for edge in survey.catalogue.edges_of_kind(kind)]
        ties[kind] = {
            (graph.paths[graph.edge_files[edge]], graph.file(target))
            for edge, target in edges
            if kind == "extends" or not (_is_an_accessor(survey, target) or _is_advice(survey, target))
        }
    callers = Counter(used for user, used in ties["calls"] - ties["extends"] if used in survey.calls.get(user, ()))
    found = [
        _hub(survey, path, callers[path], len(called))
        for path, called in survey.calls.items()
        if min(callers[path], len(called)) >= _MIN_NEIGHBOURS
    ]
    return sorted(found, key=lambda candidate: -candidate.weight)[:_MAX_OF_A_KIND]


def _is_an_accessor(survey: Survey, number: int) -> bool:
    graph = survey.graph
    is_short = graph.end_lines[number] - graph.lines[number] < _MAX_ACCESSOR_LINES
    return is_short and graph.names[number].lower().startswith(("get", "set", "is")) and not graph.out_of(number)


def _is_advice(survey: Survey, number: int) -> bool:
    """An aspect runs around code that knows nothing of it."""
    return "@Aspect" in survey.graph.tags(survey.graph.outermost(number))


def _hub(survey: Survey, path: str, callers: int, called: int) -> Candidate:
    graph = survey.graph

    def users(number: int) -> int:
        files = {graph.paths[graph.edge_files[edge]] for edge in graph.into(number)}
        return sum(path in survey.calls.get(file, ()) for file in files)

    declared = [number for number in graph.in_file(path) if graph.kinds[number] == NODE["function"]]
    uses, most_called = max(((users(number), number) for number in declared), default=(0, NONE))
    if not uses:
        uses, most_called = callers, survey.catalogue.sole_declaration(graph.in_file(path)[0])
    name, files = graph.label(most_called), number_of(uses, "file")
    evidence = [Evidence(path, graph.lines[most_called], _MOST_CALLED.fill(name, files))]
    title = _HUB.fill(survey.label(path), number_of(callers, "file"), number_of(called, "file"))
    weight = scaled(min(callers, called) ** 2 * max(callers, called), 10**3, 60**3, 0.25, 0.65)
    weight *= survey.activity([path])
    return Candidate(Risk("hub", title, evidence, _HUB_WHY, _HUB_STEP.fill(name, files), [path]), weight, path)


def _lines(count: int) -> Phrase:
    return counted(count, "line", "行")
