from archmate.repository.repository import Repository


def readme_of(repository: Repository) -> tuple[str, str]:
    """The path and text of the main README, or two empty strings."""
    for folder in ("", ".github/", "docs/"):
        found = [path for path in repository.paths if path[: len(folder) + 6].lower() == f"{folder}readme"]
        for path in sorted(found, key=lambda path: (len(path.partition(".")[0]), len(path), path)):
            if path.count("/") == folder.count("/") and (text := repository.read(path)):
                return path, text
    return "", ""
