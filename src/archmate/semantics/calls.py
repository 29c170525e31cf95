"""The one call resolver: from a call to the declaration that a compiler would pick, and the type that it gives."""

from abc import ABC, abstractmethod

import msgspec

from archmate.languages.traits import CLASS
from archmate.semantics.extensions import Candidates, is_unknown
from archmate.semantics.scopes import Scope
from archmate.semantics.signatures import MAX_OVERLOADS, Signature
from archmate.semantics.symbols import FunctionSymbol, Module, Symbol, TypeSymbol
from archmate.semantics.types import FOREIGN, Bindings, Type, class_of, foreign, is_generic, substitute
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted
from archmate.syntax.type_refs import FUNCTION, UNION


class CallSite(msgspec.Struct, gc=False):
    call: nodes.Call
    caller: Symbol
    """The function, or else the type or the file, in whose code it stands. A lambda's calls are its function's."""
    name: str
    """The last name of what is called, as written."""
    receiver: Type | None
    """What stands before the dot, or the implicit receiver. For a library's plain function, its name as a class."""
    target: FunctionSymbol | TypeSymbol | None = None
    """A type, where it is instantiated. It may be in the language's `library` file, whose path is empty."""
    arguments: list[Type | None] = []
    result: Type | None = None
    is_guessed: bool = False
    is_ambiguous: bool = False
    """Several declarations fit equally, or there are more of its name than are compared."""
    candidates: Candidates | None = None
    """Until one is chosen, in a language with extension functions."""


class CallResolver(Scope, ABC):
    is_quiet = True
    """Only a type is wanted, so what cannot change it is skipped."""

    @abstractmethod
    def type_of(self, node: nodes.Expression) -> Type | None: ...

    @abstractmethod
    def expecting(self, node: nodes.Expression, expected: Type | None) -> Type | None: ...

    def note_call(self, site: CallSite) -> None:
        pass

    def guess(self, site: CallSite) -> list[Symbol]:
        """For a receiver of unknown type."""
        return []

    def call(self, call: nodes.Call, expected: Type | None = None) -> Type | None:
        callee = call.callee
        site = CallSite(call, self.inside, "", None)
        value = None
        found: list[Symbol] = []
        if self.traits.extension_functions and (candidates := self._find_candidates(site)):
            found = candidates
        elif type(callee) is nodes.Attribute or type(callee) is nodes.Reference:
            site.name = callee.name
            site.receiver, found = self.select(callee, call.line, site if self.traits.extension_functions else None)
            if not found and site.receiver:
                value = self.undeclared_member(site.receiver, callee.name)
            if not found and (site.receiver is None or site.receiver.head == FOREIGN):
                site.is_guessed = bool(found := self.guess(site))
        elif not isinstance(callee, nodes.Name):
            value = self.type_of(callee)
        elif callee.id in ("this", "super"):
            return self._delegate(site, callee.id)
        elif callee.id in self.locals and not self.traits.separate_method_names:
            site.name, value = callee.id, self.locals[callee.id]
        else:
            site.name = callee.id
            site.receiver, meaning = self.free_name(callee.id)
            if isinstance(meaning, list):
                found = meaning
            else:
                site.receiver = value = self.library_value(meaning or callee.id)
                if not (meaning or callee.id[:1].isupper()) and self.traits.implicit_receiver and self.receivers:
                    site.receiver, value = self.receivers[0], foreign(self.receivers[0])
        self.line = call.line or self.line
        if found and self.traits.extension_functions and not (site.candidates or site.is_guessed):
            found = [symbol for symbol in found if not (_is_called(symbol) and symbol.module.path)]  # none of them fits
        if found:
            functions = [symbol for symbol in found if type(symbol) is FunctionSymbol]
            if functions and "get" not in functions[0].node.modifiers:
                site.result = self._invoke(site, functions, expected)
            elif type(found[0]) is TypeSymbol and found[0].node.kind != "alias":
                site.result = self._construct(site, Type(found[0]), expected)
            else:
                site.result = self._call_value(site, self.value_of(found, site.receiver, site.name), expected)
        else:
            site.result = self._call_value(site, value, expected)
        self.note_call(site)
        return site.result

    def implied_call(self, receiver: Type | None, name: str, *arguments: Type | None) -> Type | None:
        """The result of a method that an operator stands for. That is a use of it, but no call."""
        names = [f"<{position}>" for position in range(len(arguments) + 1)]
        self.locals.update(zip(names, (receiver, *arguments), strict=True))
        owner, *given = map(nodes.Name, names)
        site = CallSite(nodes.Call(nodes.Attribute(owner, name), [*given], line=self.line), self.inside, name, receiver)
        functions = [] if is_unknown(receiver) else self._find_candidates(site)
        result = self._invoke(site, [found for found in functions if type(found) is FunctionSymbol], None)
        if site.target:
            self.note_use(site.target, name)
        return result if site.target else None

    def select(
        self, node: nodes.Attribute, line: int, site: CallSite | None = None
    ) -> tuple[Type | None, list[Symbol]]:
        """The receiver of `a.b`, and the declarations of its member. `site` has the receiver, if it is evaluated."""
        receiver, name = site.receiver if site else self.settled(self.type_of(node.owner)), node.name
        if self.traits.extension_functions:
            if selected := self.property_named(name, self.types_of_name(dotted(node.owner), receiver)):
                return selected
            receiver = None if is_unknown(receiver) and receiver and receiver.head != FOREIGN else receiver
        found = self.members.find(receiver, name)
        for narrowed, end in reversed(self.narrowed.get(dotted(node.owner), ())) if self.narrowed else ():
            if (line <= end or not found) and (more := self.members.find(narrowed, name)):
                return narrowed, more
        if found:
            return receiver, found
        if receiver is None or type(receiver.head) is Module or _is_library_name(receiver):
            whole = dotted(node)  # a qualified name, or one through packages that have no file
            if whole and whole.partition(".")[0] not in self.locals and "this" not in whole.split("."):
                meaning = self.names.in_scope(self.module, whole)
                if isinstance(meaning, str) and not _is_library_name(receiver):
                    return class_of(Type(meaning.rpartition(".")[0])), []
                if isinstance(meaning, list) and (meaning[0].module.path or _is_library_name(receiver)):
                    return receiver, meaning
        return receiver, self.members.universal(receiver, name, self.module) if receiver else []

    def reference(self, node: nodes.Reference, expected: Type | None = None) -> Type | None:
        """`Order::getId` is a call that is made later."""
        is_free = node.owner == nodes.Name("")
        receiver = None if is_free else self.type_of(node.owner)
        instance = receiver.arguments[0] if receiver and receiver.head == CLASS else receiver
        site = CallSite(nodes.Call(node, line=node.line), self.inside, node.name, instance)
        wanted = self.signatures.as_function(expected)
        given = wanted.arguments[:-1] if wanted else ()
        functions = [symbol for symbol in self.members.find(instance, node.name) if type(symbol) is FunctionSymbol]
        if self.traits.extension_functions:
            written = [] if is_free else [instance, receiver]
            candidates = self.candidates(node.name, written)
            functions = [symbol for symbol in candidates if _is_called(symbol) and type(symbol) is FunctionSymbol]
            if not functions and (selected := self.property_named(node.name, written)):
                value = self.value_of(selected[1], selected[0], node.name)
                if not (value and value.head == CLASS):
                    return Type(FUNCTION, (*given, value))
                instance, node = value.arguments[0], nodes.Reference(node.owner, "new")
        if node.name == "new":
            site.result = instance
            site.target = instance.head if instance and isinstance(instance.head, TypeSymbol) else None
        elif functions:

            def takes_given(function: FunctionSymbol) -> bool:
                is_unbound = instance is not receiver and "static" not in function.node.modifiers
                return self.signatures.of(function).takes(len(given) - is_unbound)

            site.target = next(filter(takes_given, functions), functions[0])
            bindings = self.bindings(given[0] if given and instance is not receiver else instance, site.target)
            site.result = substitute(self.semantics.result_of(site.target), bindings)
        self.note_call(site)
        return Type(FUNCTION, (*(given if functions or not given else ()), site.result))

    def _find_candidates(self, site: CallSite) -> list[Symbol]:
        """The functions that a call may mean. None where a constructor or a function value is meant."""
        call, callee, written = site.call, site.call.callee, []
        if isinstance(callee, nodes.Attribute):
            site.name, site.receiver = callee.name, self.type_of(callee.owner)
            self.line = call.line or self.line
            written = self.types_of_name(dotted(callee.owner), site.receiver)
            if self.members.universal(Type(""), site.name, self.module):  # which needs no cast to be called
                del written[written.index(site.receiver) + 1 :]
        elif isinstance(callee, nodes.Name) and not self._is_callable(self.locals.get(callee.id)):
            site.name, self.line = callee.id, call.line or self.line
        else:
            return []
        candidates, count = self.candidates(site.name, written), len(call.arguments) + len(call.keywords)
        for symbol in candidates:
            constructors = symbol.constructors if isinstance(symbol, TypeSymbol) else ()
            if any(self.signatures.of(constructor).takes(count) for constructor in constructors):
                return []
        site.candidates = {
            symbol: candidate
            for symbol, candidate in candidates.items()
            if isinstance(symbol, FunctionSymbol) and _is_called(symbol) and self.signatures.of(symbol).takes(count)
        }
        if site.candidates:  # with the overrides, which may leave out default values
            site.candidates = {symbol: candidate for symbol, candidate in candidates.items() if _is_called(symbol)}
        return [*site.candidates]

    def _is_callable(self, value: Type | None) -> bool:
        return bool(self.signatures.as_function(value) or self.members.find(value, self.traits.call_method))

    def _delegate(self, site: CallSite, keyword: str) -> Type | None:
        """`super(...)` and `this(...)` call a constructor, and Python's `super()` gives the same as `super`."""
        value = self.value_of_name(keyword)
        parent = next(iter(value.arguments), None) if value and keyword == "super" else value
        if parent and isinstance(parent.head, TypeSymbol) and not self.traits.explicit_self:
            self._construct(site, parent, None)
            self.note_call(site)
        else:
            self._pass_over(site)
        return value

    def _call_value(self, site: CallSite, value: Type | None, expected: Type | None) -> Type | None:
        value = self.settled(value)
        if value and type(value.head) is FunctionSymbol:
            return self._invoke(site, [value.head], expected)
        if value and value.head == CLASS and (instance := value.arguments[0]):
            return self._construct(site, instance, expected)
        function = self.signatures.as_function(value)
        if not function and value and (methods := self.members.find(value, self.traits.call_method)):
            site.receiver = value
            return self._invoke(site, [method for method in methods if type(method) is FunctionSymbol], expected)
        self._pass_over(site, function.arguments[:-1] if function else ())
        return function.arguments[-1] if function else foreign(value) if value else None

    def _construct(self, site: CallSite, instance: Type, expected: Type | None) -> Type | None:
        head, explicit = instance.head, tuple(map(self.declared, site.call.type_arguments))
        if not isinstance(head, TypeSymbol):
            self._pass_over(site)
            if isinstance(head, str) and not head.rpartition(".")[2][:1].isupper():
                return foreign(class_of(Type(head, explicit)))
            return Type(head, explicit or instance.arguments)
        parameters = self.names.type_parameters(head)
        bindings: Bindings = dict(zip(parameters, explicit or instance.arguments, strict=False))
        if parameters and expected:
            self.signatures.unify(
                self.hierarchy.as_ancestor(self.hierarchy.instance_of(head), expected.head), expected, bindings
            )
        constructors = self.hierarchy.constructors(head)
        if constructors and (parameters or not self.is_quiet):
            self._apply(site, constructors, bindings, None)
        else:
            self._pass_over(site, (instance,) if head.node.kind == "interface" else ())
        site.target = head
        return Type(head, tuple(map(bindings.get, parameters)))

    def _invoke(self, site: CallSite, overloads: list[FunctionSymbol], expected: Type | None) -> Type | None:
        if not overloads or len(overloads) > MAX_OVERLOADS:
            site.is_ambiguous = bool(overloads)
            self._pass_over(site)
            return None
        receiver = site.receiver
        if (
            receiver and receiver.head == UNION and not site.candidates
        ):  # each of the other options has its own declaration
            for option in receiver.arguments:
                other = next(iter(self.members.find(option, site.name)), None)
                if isinstance(other, FunctionSymbol) and other not in overloads:
                    self.note_call(CallSite(site.call, site.caller, site.name, option, other))
        bindings: Bindings = {}
        if not (function := self._apply(site, overloads, bindings, expected)):
            return foreign(receiver) if receiver else None
        site.target = function
        if len(overloads) > 1 and self.traits.package_scope:
            for twin in overloads:  # for another platform
                self.note_use(twin, site.name)
        if " is " in function.node.returns and site.call.arguments:  # a type guard
            self.narrow(
                site.call.arguments[0], self.names.resolve(function.node.returns.partition(" is ")[2], function)
            )
        result = self.semantics.result_of(function)
        if result is None:
            return None if function.module.path or not receiver else foreign(receiver)
        if not is_generic(result):
            return result
        return substitute(result, bindings or self.bindings(receiver, function))

    def _apply(
        self, site: CallSite, overloads: list[FunctionSymbol], bindings: Bindings, expected: Type | None
    ) -> FunctionSymbol | None:
        """Choose an overload, and evaluate the arguments. Lambdas go last, since they take their types from it."""
        call, function = site.call, overloads[0]
        signature = self.signatures.of(function)
        if self.is_quiet and len(overloads) == 1 and not (signature.is_generic or site.candidates):
            return function
        waiting, site.arguments = [], []
        for at, node in enumerate(call.arguments):
            if must_wait := type(node) is not nodes.Name and _needs_context(node, function):
                waiting.append(at)
            site.arguments.append(None if must_wait else self.type_of(node))
        if site.candidates:
            candidates, site.candidates = site.candidates, None
            if len(best := self.semantics.extensions.choose(candidates, self.module, call, site.arguments)) != 1:
                site.is_ambiguous = bool(best)
                for node in (*(call.arguments[at] for at in waiting), *call.keywords.values()):
                    self.type_of(node)
                return None
            function, signature = best[0], self.signatures.of(best[0])
            site.receiver, site.is_guessed = candidates[function].receiver, not candidates[function].is_sure
        elif len(overloads) > 1 or (self.traits.separate_method_names and not signature.takes(len(call.arguments))):
            chosen = self.signatures.choose(overloads, call, site.arguments)
            if chosen is None and self.traits.separate_method_names:  # it is inherited from a library
                for at in waiting:
                    self.type_of(call.arguments[at])
                return None
            function = chosen or function
            signature = self.signatures.of(function)
        if signature.is_generic:
            self._infer(site, function, signature, bindings, expected)
        for at in waiting:
            declared = signature.parameter_for(at, call.arguments[at])
            site.arguments[at] = self._argument(call.arguments[at], declared, bindings)
        for name, node in call.keywords.items():
            declared = signature.parameter(signature.names.index(name)) if name in signature.names else None
            self._argument(node, declared, bindings)
        return function

    def _infer(
        self, site: CallSite, function: FunctionSymbol, signature: Signature, bindings: Bindings, expected: Type | None
    ) -> None:
        unify = self.signatures.unify
        if "constructor" not in function.node.modifiers:
            bindings |= self.bindings(site.receiver, function)
            bindings |= zip(function.parameters.values(), map(self.declared, site.call.type_arguments), strict=False)
        unify(signature.receiver, site.receiver, bindings)
        for at, actual in enumerate(site.arguments):
            unify(signature.parameter(at), self._as_value(actual), bindings)
        if expected and signature.result:
            unify(self.hierarchy.as_ancestor(signature.result, expected.head), _without_parameters(expected), bindings)

    def _argument(self, node: nodes.Expression, declared: Type | None, bindings: Bindings) -> Type | None:
        actual = self.expecting(node, substitute(declared, bindings) if bindings else declared)
        self.signatures.unify(declared, self._as_value(actual), bindings)
        return actual

    def _as_value(self, actual: Type | None) -> Type | None:
        """A named function as its function type."""
        if actual and type(actual.head) is FunctionSymbol:
            return Type(FUNCTION, (*self.signatures.of(actual.head).parameters, self.semantics.result_of(actual.head)))
        return actual

    def _pass_over(self, site: CallSite, expected: tuple[Type | None, ...] = ()) -> None:
        """The arguments of something whose declaration is not known."""
        if self.is_quiet:
            return
        call = site.call
        if expected:
            site.arguments = [self.expecting(node, (*expected[at:], None)[0]) for at, node in enumerate(call.arguments)]
        else:
            site.arguments = list(map(self.type_of, call.arguments))
        for node in call.keywords.values():
            self.type_of(node)


def _is_library_name(value: Type | None) -> bool:
    named = value.arguments[0] if value and value.head == CLASS else None
    return named is not None and isinstance(named.head, str)


def _is_called(symbol: Symbol) -> bool:
    return isinstance(symbol, FunctionSymbol) and "get" not in symbol.node.modifiers


def _needs_context(node: nodes.Expression, function: FunctionSymbol) -> bool:
    """A lambda, or something that holds one, as do `{ onSave(x) {} }` and `sort(comparing(x -> x.a()))`."""
    kind = type(node)
    if kind is nodes.Function or kind is nodes.Reference or kind is nodes.Record:
        return True
    is_nested = kind is nodes.Call and not function.module.path
    return is_nested and nodes.Function in map(type, node.arguments)  # type: ignore[union-attr]


def _without_parameters(value: Type) -> Type:
    return Type(value.head, tuple(None if is_generic(part) else part for part in value.arguments))
