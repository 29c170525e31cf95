"""The project's code as a simulation needs it: control flow, values and methods."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from archmate.extractors.http.access import names
from archmate.extractors.http.engine import Engine
from archmate.extractors.http.values import Class, Closure, External, Instance, Scope, Value
from archmate.languages.registry import LANGUAGES, traits_at
from archmate.semantics.symbols import VariableSymbol
from archmate.syntax import nodes as d
from archmate.syntax.flow import Flow
from archmate.syntax.type_names import plain_name

if TYPE_CHECKING:
    from archmate.languages.flow import FileFlow


class Code:
    def __init__(self, engine: Engine, sharing: "Code | None" = None) -> None:
        self.engine = engine
        self.setting: Callable[[Value, str], Value] = lambda owner, name: None
        """What settings files give to a field of an object, or to its getter."""
        self._files: dict[str, FileFlow] = sharing._files if sharing else {}
        self._flows: dict[tuple[str, int, int, str], Flow | None] = sharing._flows if sharing else {}
        self._lines: dict[str, list[str]] = {}
        self._heirs: dict[Class, list[Class]] = {}

    def flow_of(self, closure: Closure) -> Flow | None:
        function = closure.function
        key = closure.file, function.line, function.end_line, " ".join(part.name for part in function.parameters)
        if key not in self._flows:
            self._flows[key] = self._file(closure.file).function(function)
        return self._flows[key]

    def text_of(self, closure: Closure) -> str:
        return "\n".join(self.lines_of(closure.file)[closure.function.line - 1 : closure.function.end_line])

    def status_of(self, error: Class) -> int:
        """The refusal that a class of errors stands for, if it names no other status."""
        text = "\n".join(self.lines_of(error.file)[error.type.line - 1 : error.type.end_line])
        statuses = set(map(names.status_named, re.findall(r"\w{3,}", text))) - {0}
        return statuses.pop() if statuses in ({401}, {403}) else 0

    def asks_for_the_caller(self, closure: Closure) -> bool:
        """By the words in it. If not, it cannot refuse a caller unless it is handed the request."""
        return any(map(names.is_about_the_caller, set(re.findall(r"\w{3,}", self.text_of(closure)))))

    def implementation(self, method: Closure) -> Closure:
        """Of an interface's method, where just one class that is named after the interface implements it."""
        if not isinstance(method.this, Instance):
            return method
        if (of := method.this.of) not in self._heirs:
            engine, family = self.engine, LANGUAGES[self.engine.codebase.files[of.file].language].family
            paths = engine.search.naming(family, [of.type.name])
            classes = (
                heir
                for path in paths
                if of.type.name.removeprefix("I") in path
                for heir in engine.interpreter.names.classes_of(path)
            )
            self._heirs[of] = [heir for heir in classes if of in engine.lineage(heir)[1:]]
        heirs = self._heirs[of]
        return (self.method(heirs[0], method.function.name) if len(heirs) == 1 else None) or method

    def is_switched(self, owner: Instance, flag: str) -> bool:
        """Whether methods set a flag, as a builder's do on copies that the route interpreter does not tell apart."""
        text = self.engine.search.text(owner.of.file)
        lines = [text.count("\n", 0, found.start()) + 1 for found in re.finditer(rf"\.{flag} = [tTfF][ra]", text)]
        made = [f for f in owner.of.type.functions if "constructor" in f.modifiers or f.name == "__init__"]
        return any(not any(function.line <= line <= function.end_line for function in made) for line in lines)

    def strategy(self, name: str) -> str:
        """The library of the Passport strategy with that name, or else the name."""
        pattern = rf"""(?:PassportStrategy\(\s*[\w.]+,|passport\.use\()\s*['"]{re.escape(name)}['"]"""
        files = self.engine.search.lines("typescript", pattern)
        libraries = {found for path in files for found in re.findall(r"passport-[\w-]+", self.engine.search.text(path))}
        return libraries.pop() if len(libraries) == 1 and name not in ("anonymous", "session") else name

    def lines_of(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = self.engine.search.text(file).split("\n")
        return self._lines[file]

    def assigned_at(self, file: str, line: int) -> Flow | None:
        return self._file(file).assigned_at(line)

    def branch_around(self, file: str, line: int) -> range | None:
        return self._file(file).branch_around(line)

    def is_enumerated(self, name: str, scope: Scope) -> bool:
        """Whether it is a top-level constant of a language that numbers them itself."""
        if not traits_at(scope.file).zero_values:
            return False
        program = self.engine.search.program
        meaning = program.names.lookup(program.module(scope.file), name)
        return isinstance(meaning, list) and any(
            isinstance(symbol, VariableSymbol) and "constant" in symbol.node.modifiers for symbol in meaning
        )

    def method(self, owner: Value, *wanted: str) -> Closure | None:
        """The first of these that a class or an object has."""
        owner = self.engine.instance_of(owner) if isinstance(owner, Class) else owner
        members = (self.engine.member(owner, name) for name in wanted if isinstance(owner, Instance))
        return next((member for member in members if isinstance(member, Closure)), None)

    def inherited(self, caller: Closure, name: str) -> Closure | None:
        """What `super` gives for that name."""
        lineage = self.engine.lineage(caller.this.of) if isinstance(caller.this, Instance) else []
        own = [index for index, of in enumerate(lineage) if caller.function in of.type.functions]
        for of in lineage[own[0] + 1 :] if own else ():
            for function in of.type.functions:
                if function.name == name:
                    return Closure(function, self.engine.interpreter.names.scope_of(of.file), caller.this, name)
        return None

    def library_base(self, owner: Value) -> External | None:
        """Also one that a call makes, as in `extends AuthGuard("jwt")`."""
        owner = owner.of if isinstance(owner, Instance) else owner
        for of in self.engine.lineage(owner) if isinstance(owner, Class) else ():
            for written in of.type.supertypes:
                base = self.engine.fold(d.Name(plain_name(written.partition("(")[0])), of.file)
                if isinstance(base, External):
                    given = re.findall(r"[\w.-]+", written.partition("(")[2])
                    folded = [
                        word if re.search(f"['\"]{word}", written) else self.engine.fold(d.Name(word), of.file)
                        for word in given
                    ]
                    return External(base.name, [folded] if folded else [])
        return None

    def _file(self, path: str) -> "FileFlow":
        from archmate.languages.flow import FileFlow

        if path not in self._files:
            language = self.engine.codebase.files[path].language
            self._files[path] = FileFlow(self.engine.search.text(path), path, language)
        return self._files[path]
