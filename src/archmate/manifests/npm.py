"""package.json files."""

from functools import lru_cache

from archmate.languages.typescript.packages import DEPENDENCY_FIELDS
from archmate.languages.typescript.settings import ancestors, as_object, as_text, as_texts, folder_of, join, read_json
from archmate.manifests import Library, Manifest
from archmate.repository.repository import Repository


def read(repository: Repository) -> list[Manifest]:
    return [manifest for path in repository.named("package.json") if (manifest := _manifest(repository, path))]


def _manifest(repository: Repository, path: str) -> Manifest | None:
    settings, folder = read_json(repository, path), folder_of(path)
    if not settings.keys() & {"name", "workspaces", *DEPENDENCY_FIELDS}:
        return None  # broken, or only a marker such as {"type": "module"}
    libraries: dict[str, Library] = {}
    for field in DEPENDENCY_FIELDS:
        for name, declared in as_object(settings.get(field)).items():
            version = as_text(declared)
            if version.startswith("catalog:"):
                version = _catalog_version(repository, folder, version.removeprefix("catalog:"), name)
            libraries.setdefault(name, Library(name, version, field == "devDependencies"))
    commands = settings.get("bin")
    files = as_texts(settings.get("main")) + as_texts(list(as_object(commands).values()) or commands)
    entry_points = tuple(dict.fromkeys(join(folder, file) for file in files if file))
    name, description = as_text(settings.get("name")), as_text(settings.get("description"))
    return Manifest(path, "npm", name, description, list(libraries.values()), entry_points)


def _catalog_version(repository: Repository, folder: str, catalog: str, name: str) -> str:
    """The version that a pnpm workspace gives a library."""
    for root in ancestors(folder):
        if text := repository.read(path := join(root, "pnpm-workspace.yaml")):
            workspace = _workspace(text)
            if workspace is None:
                repository.problems[path] = "not valid YAML"
            named = as_object(as_object(workspace).get("catalogs")).get(catalog or "default")
            return as_text(as_object(named or as_object(workspace).get("catalog")).get(name))
    return ""


@lru_cache(maxsize=4)
def _workspace(text: str) -> object:
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)  # every scalar stays text, so 1.10 is not 1.1
    except (yaml.YAMLError, RecursionError):
        return None
