"""The tables of functions, rules, commands and frameworks name all that exists, and nothing else."""

import inspect
import pkgutil
from importlib import import_module
from pathlib import Path

from archmate.analysis.rules import check_of
from archmate.extractors.http.framework import Framework
from archmate.extractors.http.frameworks import FRAMEWORKS
from archmate.extractors.storage.sources.table import READERS
from archmate.functions.registry import FUNCTIONS, ROUTED, TOOLS
from archmate.spec.rule_types import RULE_TYPES
from archmate.ui.cli.commands import COMMANDS, InterfaceCommand


def modules_of(package):
    found = pkgutil.iter_modules(import_module(package).__path__)
    return {module.name: import_module(f"{package}.{module.name}") for module in found}


def modules_with(package, *names):
    return {name for name, module in modules_of(package).items() if all(hasattr(module, wanted) for wanted in names)}


def test_functions():
    listed = {function.module for function in FUNCTIONS.values()}
    assert listed == modules_with("archmate.functions", "Arguments", "run")
    assert ROUTED.keys() <= TOOLS.keys()


def test_commands():
    listed = {name for name, command in COMMANDS.items() if isinstance(command, InterfaceCommand)}
    assert listed == modules_with("archmate.ui.cli", "Arguments", "main")


def is_check(function):
    signature = inspect.signature(function)
    yields = "Iterator" in str(signature.return_annotation)
    return yields and list(signature.parameters) in (["rule", "facts"], ["rule", "api"])


def test_rules():
    written = {
        function
        for module in modules_of("archmate.analysis.rules").values()
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if not name.startswith("_") and is_check(function)
    }
    listed = {check_of(rule.id) for rule in RULE_TYPES}
    assert written and written <= listed
    assert len({rule.id for rule in RULE_TYPES}) == len(RULE_TYPES)


def test_web_frameworks():
    written = {
        (name, member.__name__)
        for name, module in modules_of("archmate.extractors.http.frameworks").items()
        for _, member in inspect.getmembers(module, inspect.isclass)
        if issubclass(member, Framework) and member.__module__ == module.__name__ and "name" in vars(member)
    }
    assert {(entry.module, entry.class_name) for entry in FRAMEWORKS} == written


def test_persistence_frameworks():
    listed = {reader.module for reader in READERS}
    assert listed == modules_with("archmate.extractors.storage.sources", "read")


def test_the_benchmark_of_the_interfaces_leaves_nothing_out(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    assert import_module("interface_calls").left_out() == []
