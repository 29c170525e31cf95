from archmate.repository.repository import Repository


def readme_of(repository: Repository, *marks: str) -> tuple[str, str]:
    """The path and text of the main README, or of a translation with a mark such as `zh`. Empty if there is none."""
    for folder in ("", ".github/", "docs/"):
        found = [path for path in repository.paths if path[: len(folder) + 6].lower() == f"{folder}readme"]
        found = [path for path in found if not marks or any(mark in path.lower() for mark in marks)]
        for path in sorted(found, key=lambda path: (len(path.partition(".")[0]), len(path), path)):
            if path.count("/") == folder.count("/") and (text := repository.read(path)):
                return path, text
    return "", ""
