"""What a language and its usual tools dictate about names and start-up. Each has a `conventions.py` with its own."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

from archmate.languages.registry import LANGUAGES, load

Start = Literal["application", "main", "frontend", "script"]


class EntrySigns(NamedTuple):
    """How a file that starts a program is recognised. All but `clues` and `main_file` are regular expressions."""

    lines: tuple[tuple[Start, str], ...]
    """Each is the start of a line."""
    clues: tuple[str, ...] = ("",)
    """A file with none of these words has none of the lines, which are far slower to look for."""
    file_name: str = ""
    """Only a file whose name it matches can start one."""
    main_file: str = ""
    """The name of a file that starts one whatever it holds."""


class Conventions(NamedTuple):
    entry_signs: EntrySigns
    fixed_functions: str
    """A regular expression for the names of functions that the language or a framework looks up."""
    privacy_marks: str = "_"
    """The characters around a name that are no part of its style."""
    exports_by_capital: bool = False
    """A name's initial says whether it is exported, and initialisms keep one case."""
    bean_accessors: bool = False
    """A getter or a setter must spell its field's name."""
    capitalised_factories: bool = False
    """A function is named like the type that it returns."""
    capitalised_components: bool = False
    """A function that gives markup is named like a type."""
    functions_as_classes: bool = False
    """A class is called like a function, so a function can stand in for one."""
    methods_by_key: bool = False
    """An object's methods can be looked up by a string."""
    conforming_bases: str = ""
    """Where an override is not marked: a regular expression for the libraries whose methods keep the usual style."""
    date_has_time: bool = True
    """Of the type called `Date`."""
    snippet_wrapper: str = ""
    """What must surround functions for them to be parsed, with `%s` in their place."""
    lists_nested_types: bool = False
    """`SourceFile.declared` has every type of a file, and nothing else."""
    function_names: Callable[[str], list[str]] | None = None
    """Finds in a file's text, with no parser, the name of every function and perhaps a few more."""


@cache
def conventions_of(language: str) -> Conventions:
    conventions: Conventions = load(LANGUAGES[language].package, "conventions").CONVENTIONS
    return conventions
