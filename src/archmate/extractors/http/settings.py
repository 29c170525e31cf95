"""The values that committed configuration files give to path settings, such as `router-prefix: /api`."""

import re
from collections import defaultdict
from functools import cached_property

from archmate.extractors.http.values import External, Unknown, Unset, Value
from archmate.languages.registry import language_at, traits_at
from archmate.repository.repository import Repository

_FILE = (
    r"(?i)(^|/)(\.env(\.(example|sample|default|defaults|template|dist))?"
    r"|(configs?|conf|settings|etc|manifest/config)/[\w.-]+\.(ya?ml|json|toml|ini|py)"
    r"|(config|settings|app|application)([.-][\w.-]+)?\.(ya?ml|json|toml|ini|conf|py))$"
)
_NOT_OURS = r"(?i)node_modules/|vendor/|(^|[/._-])test(s|ing|data)?[/._-]"
_ENTRY = (
    r'(?m)^[ \t]*(?:export )?"?([\w.-]+)"?[ \t]*[:=][ \t]*'
    r"""(?:"([^"\n]*)"|'([^'\n]*)'|([/\w-][/\w.:-]*))[ \t,]*(?:#.*)?$"""
)
_GO_DEFAULT = r'(?:SetDefault\("([\w.-]+)", |\b([A-Z]\w+)(?::| =) +)"(/[^"\n]*)"'
_SCRIPT_DEFAULT = r"""process\.env\.(\w+)\s*(?:\?\?|\|\|)\s*["'](/[^"'\n]*|)["']"""
_SCRIPT_SETTINGS = (
    r"(?i)(^|/)(configs?/[^/]+|(app[.-])?(config(uration)?|settings|env(ironment)?|defaults?)(\.\w+)?\.\w+)$"
)
_SCRIPT_ENTRY = (
    r"""\b(\w++)["']?\s*+[:=]\s*+(?:[^\n{,]{0,120}?(?:\.default\(|\?\?|\|\|)|[\w.(]*+\{[^{}]{0,300}?\bdefault:)?"""
    r"""\s*+["'](/[^"'\n]*+|)["'](?!\s*\+)"""
)
_FROM_SETTINGS = r"(?i)conf|convict|cfg|setting|env|viper|^global|\.GetString$"
_NAMES_A_PATH = r"prefix|base(path|url|uri)|(root|context|sub)path|api(root|base|path|url|version|v\d)"
_SET_BY_DEPLOYMENT = r"(base|root|context|sub)path$|(url|path|router?)prefix$|^baseurl$"
_PATH_OF_SITE = r"(?i)(^|base|site|root|host|external|(conf|cfg)\w*\.)url\.path$"


class Settings:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def resolved(self, value: Value, file: str) -> Value:
        """The configured value of `config.Server.BasePath` or `os.Getenv("API_PREFIX")`, if all files agree on it."""
        if not isinstance(value, Unknown | External):
            return value
        name = _setting_in(value)
        traits = traits_at(file)
        if traits.zero_values and re.search(_PATH_OF_SITE, name):
            return ""
        is_global = traits.zero_values and isinstance(value, Unset) and re.search(_SET_BY_DEPLOYMENT, _key(name))
        if not (is_global or names_a_setting(name)):
            return value
        configured = self.values_of(name)
        if not configured and traits.zero_values:  # a string that nothing sets is empty
            configured = set(
                self._go_defaults.get(_key(name), [""] if re.search(_SET_BY_DEPLOYMENT, _key(name)) else [])
            )
        elif not configured and traits.prototypes:
            defaults = self._script_defaults.get(_key(name), ())
            parts = ("", "config", _part_of(file))
            configured = {default for part, default in defaults if part in parts} or {
                default for _, default in defaults
            }
        return configured.pop() if len(configured) == 1 and ":" not in min(configured) else value

    def values_of(self, name: str) -> set[str]:
        """By the last part of the name, in any spelling."""
        return set(self._entries.get(_key(name), ()))

    def has_section(self, name: str) -> bool:
        return any(re.search(rf"\b{name}\s*[.:{{]", self._repository.read(path) or "") for path in self._files)

    @cached_property
    def _files(self) -> list[str]:
        return [path for path in self._repository.paths if re.search(_FILE, path) and not re.search(_NOT_OURS, path)]

    @cached_property
    def _entries(self) -> dict[str, set[str]]:
        entries = defaultdict(set)
        for path in self._files:
            for key, double, single, bare in re.findall(_ENTRY, self._repository.read(path) or ""):
                if not (bare and language_at(path)):
                    entries[_key(key)].add(double or single or bare)
        return entries

    @cached_property
    def _go_defaults(self) -> dict[str, set[str]]:
        defaults = defaultdict(set)
        for path in self._repository.paths:
            if (
                language_at(path)
                and traits_at(path).zero_values
                and re.search(_FROM_SETTINGS + "|main|cmd/", path)
                and not re.search(_NOT_OURS, path)
            ):
                for key, field, default in re.findall(_GO_DEFAULT, self._repository.read(path) or ""):
                    defaults[_key(key or field)].add(default)
        return defaults

    @cached_property
    def _script_defaults(self) -> dict[str, set[tuple[str, str]]]:
        """From `process.env.BASE_PATH ?? "/shop"` and the entries of settings modules, each with its top folder."""
        defaults = defaultdict(set)
        for path in self._repository.paths:
            if language_at(path) and traits_at(path).prototypes and not re.search(_NOT_OURS, path):
                text = self._repository.read(path) or ""
                entries = re.findall(_SCRIPT_ENTRY, text) if re.search(_SCRIPT_SETTINGS, path) else []
                for key, default in re.findall(_SCRIPT_DEFAULT, text) + entries:
                    defaults[_key(key)].add((_part_of(path), default))
        return defaults


def names_a_setting(value: Value) -> bool:
    """Whether a dotted name, or the name of an unknown value, is that of a path among settings."""
    name = _setting_in(value) if isinstance(value, Unknown | External) else str(value)
    owner = name.rpartition(".")[0]
    return bool(owner and re.search(_FROM_SETTINGS, owner) and re.search(_NAMES_A_PATH, _key(name)))


def _setting_in(value: Unknown | External) -> str:
    given = value.arguments if isinstance(value, External) else value.wraps
    return ".".join([value.name, *(value for value in given[:1] if isinstance(value, str))])


def _part_of(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _key(name: str) -> str:
    return re.sub(r"[_-]", "", name.rpartition(".")[2]).lower()
