"""What `archmate.toml` and the environment say. Settings never come from an analysed repository."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING

from archmate.config.folders import config_folder
from archmate.config.model import Model
from archmate.config.tables import read_table, suggestion
from archmate.errors import ConfigError, UsageError
from archmate.files import read_user_file

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MODEL_USERS = (
    "route", "api_generation", "check", "foundation_governance", "api_governance", "dependencies", "design_system",
    "domain_model", "list_endpoints", "explain_code", "introduce_system", "layered_style", "spec_from_document",
)  # fmt: skip
"""The functions that can call a model, being routed or narrated. `route` is the choice among functions and experts."""


@dataclass(frozen=True)
class ExpertSettings:
    description: str = ""
    examples: Sequence[str] = ()
    prompt: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class AuditSettings:
    patterns: Sequence[str] = ()
    private_paths: Sequence[str] = ()

    def is_private(self, path: str) -> bool:
        """Whether a file, named from its repository's root, must stay out of every prompt."""
        return bool(self.private_paths) and self._private.match_file(path.lower())

    def private_words(self, words: set[str]) -> set[str]:
        """Those of the words that only private files hold. It takes a repository to tell, as `audit_in` gives."""
        return set()

    @cached_property
    def _private(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(glob.strip().lower().removeprefix("./") for glob in self.private_paths)


@dataclass(frozen=True)
class Settings:
    default_model: str | None = None
    models: Mapping[str, Model] = field(default_factory=dict)
    experts: Mapping[str, ExpertSettings] = field(default_factory=dict)
    functions: Mapping[str, str] = field(default_factory=dict)
    """The model of each function that does not use the default."""
    encoder: Path | None = None
    audit: AuditSettings = field(default_factory=AuditSettings)
    path: Path | None = field(default=None, repr=False)
    """The file that was read, if there was one."""


def default_path() -> Path:
    return config_folder() / "archmate.toml"


def load_settings(path: Path | str | None = None) -> Settings:
    """Read `path`, else the user's own file if there is one, and then the environment."""
    file = Path(path).expanduser() if path else default_path()
    found = bool(path) or os.path.lexists(file)
    try:
        settings = (
            replace(read_table(Settings, tomllib.loads(read_user_file(file))), path=file) if found else Settings()
        )
        if not (path and settings.models):
            settings = _with_environment_model(settings)
        return checked(replace(settings, encoder=_encoder(settings, file)))
    except UsageError as error:
        raise ConfigError(str(error)) from None
    except RecursionError:
        raise ConfigError(f"{file} is nested too deeply.") from None
    except ValueError as error:
        raise ConfigError(f"{file} is not valid TOML: {error}.") from None
    except ConfigError as error:
        raise ConfigError(f"{file}: {error}" if found else str(error)) from None


def checked(settings: Settings) -> Settings:
    """The settings, once they are known to fit together. A sole model is the default."""
    if settings.default_model is None and settings.models:
        if len(settings.models) > 1:
            raise ConfigError(f"default_model is needed, and must be one of: {', '.join(settings.models)}.")
        settings = replace(settings, default_model=next(iter(settings.models)))
    _check_names(settings)
    _check_fallbacks(settings.models)
    _check_audit(settings.audit)
    for name, model in settings.models.items():
        model.check(f"models.{name}")
    for name, expert in settings.experts.items():
        if not (expert.description.strip() or any(example.strip() for example in expert.examples)):
            raise ConfigError(f"experts.{name} needs a description, examples or both.")
    return settings


def _with_environment_model(settings: Settings) -> Settings:
    name = os.environ.get("ARCHMATE_MODEL", "").strip()
    if not name:
        return settings
    if name in settings.models:
        return replace(settings, default_model=name)
    key_variable = "OPENAI_API_KEY" if os.environ.get("OPENAI_API_KEY", "").strip() else None
    model = Model(name, os.environ.get("OPENAI_BASE_URL") or None, api_key_env=key_variable)
    model.check(f"ARCHMATE_MODEL={name}")
    return replace(settings, default_model=name, models={**settings.models, name: model})


def _encoder(settings: Settings, file: Path) -> Path | None:
    if folder := os.environ.get("ARCHMATE_ENCODER"):
        return Path(os.path.expanduser(folder)).absolute()
    return settings.encoder and file.absolute().parent / os.path.expanduser(settings.encoder)


def _check_names(settings: Settings) -> None:
    for name in settings.functions:
        if name not in MODEL_USERS:
            raise ConfigError(f"functions.{name}: no such function calls a model. {suggestion(name, MODEL_USERS)}")
    if "auto" in settings.models:
        raise ConfigError("models.auto: the name is reserved for routing. Choose another.")
    for name in settings.experts:
        if name.strip().lower() in ("", "auto", "default", *MODEL_USERS):
            raise ConfigError(f"experts.{name}: the name is reserved. Choose another.")
    uses = [
        ("default_model", settings.default_model),
        *((f"functions.{name}", model) for name, model in settings.functions.items()),
        *((f"experts.{name}.model", expert.model) for name, expert in settings.experts.items()),
        *((f"models.{name}.fallback", other) for name, model in settings.models.items() for other in model.fallback),
    ]
    for place, model in uses:
        if model is not None and model not in settings.models:
            raise ConfigError(f"{place} names the unknown model {model!r}. {suggestion(model, settings.models)}")


def _check_fallbacks(models: Mapping[str, Model]) -> None:
    try:
        TopologicalSorter({name: model.fallback for name, model in models.items()}).prepare()
    except CycleError as error:
        raise ConfigError(f"The fallbacks form a loop: {' -> '.join(reversed(error.args[1]))}.") from None


def _check_audit(audit: AuditSettings) -> None:
    try:
        audit.is_private("")
    except ValueError as error:
        raise ConfigError(f"audit.private_paths: {error}.") from None
    for number, pattern in enumerate(audit.patterns, 1):
        import re2

        quiet = re2.Options()
        quiet.log_errors = False
        try:
            matches_nothing = re2.compile(pattern, quiet).fullmatch("")
        except re2.error:
            raise ConfigError(
                f"Pattern {number} of audit.patterns is not a valid RE2 expression (RE2 has no look-around)."
            ) from None
        if matches_nothing:
            raise ConfigError(f"Pattern {number} of audit.patterns matches empty text.")
