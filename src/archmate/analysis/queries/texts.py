"""Reading files of any kind."""

from archmate.repository.repository import Repository, UnreadableError


def text_of(repository: Repository, path: str) -> str | None:
    """None for a picture or the like, which is then no gap in the coverage."""
    try:
        return repository.read_strictly(path) if path in repository else None
    except (UnreadableError, FileNotFoundError):
        return None
