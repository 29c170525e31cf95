"""The tree that the explorer opens: modules and packages, without the folders that only lead on to another."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from archmate.extractors.parts import Node
from archmate.extractors.structure import package_id

_MAX_LOOSE_FILES = 3


@dataclass
class Folder:
    path: str
    name: str
    kind: str = "package"
    """Or `module`, or `files` for those that stand beside a folder's subfolders."""
    folders: list["Folder"] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.path or '.'}"

    def all_files(self) -> Iterator[str]:
        yield from self.files
        for folder in self.folders:
            yield from folder.all_files()


def folder_tree(name: str, paths: Iterable[str], nodes: Mapping[str, Node], imported: Collection[str] = ()) -> Folder:
    """`nodes` has the graph's modules and packages by id. The files of a package in `imported` stay together."""
    folders = {"": Folder("", name, "module")}

    def folder_at(path: str) -> Folder:
        if path not in folders:
            parent, _, own = path.rpartition("/")
            folders[path] = Folder(path, own, "module" if f"module:{path}" in nodes else "package")
            folder_at(parent).folders.append(folders[path])
        return folders[path]

    for path in sorted(paths):
        folder_at(path.rpartition("/")[0]).files.append(path)
    for folder in sorted(folders.values(), key=lambda folder: folder.path, reverse=True):
        _shorten(folder, nodes)
    for folder in list(_walk(folders[""])):
        place = folder.files[0].rpartition("/")[0] if folder.files else ""
        if folder.folders and (
            len(folder.files) > _MAX_LOOSE_FILES or (folder.files and package_id(place) in imported)
        ):
            folder.folders.append(Folder(place, place.rpartition("/")[2] or name, "files", files=folder.files))
            folder.files = []
    return folders[""]


def _shorten(folder: Folder, nodes: Mapping[str, Node]) -> None:
    """A folder with nothing but one subfolder takes its place. Its subfolders have been shortened already."""
    if folder.files or len(folder.folders) != 1:
        return
    [inner] = folder.folders
    if folder.kind == "module" and inner.kind == "module" and folder.path:
        return
    folder.folders, folder.files = inner.folders, inner.files
    if folder.kind == "package":
        package = nodes.get(inner.id)
        is_dotted = inner.kind == "package" and package and package.name.count(".") > 1
        folder.name = inner.path.rpartition("/")[2] if is_dotted else f"{folder.name}/{inner.name}"
        folder.path, folder.kind = inner.path, inner.kind


def _walk(folder: Folder) -> Iterator[Folder]:
    yield folder
    for inner in folder.folders:
        yield from _walk(inner)


def covering(folder: Folder, paths: Collection[str]) -> list[str]:
    """The ids of the fewest folders and files that hold these paths and no others."""
    inside = [path in paths for path in folder.all_files()]
    if all(inside) or not any(inside):
        return [folder.id] if any(inside) else []
    files = [f"file:{path}" for path in folder.files if path in paths]
    return [id for inner in folder.folders for id in covering(inner, paths)] + files
