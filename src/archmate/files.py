"""Reading the files that users write, and writing files so that no reader sees half of one."""

import os
from pathlib import Path

from archmate.errors import UsageError
from archmate.phrase import Phrase

MAX_USER_FILE_BYTES = 16 * 2**20
RULES_FILE = "archmate.rules"
BASELINE_FILE = "archmate.baseline"
OWN_FILES = RULES_FILE, BASELINE_FILE
"""They say nothing about the code, so writing them makes no fact about it stale."""


def read_user_file(path: Path) -> str:
    """A UTF-8 file, with or without a BOM, with `\\n` for every line ending."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_USER_FILE_BYTES + 1)
    except UnicodeDecodeError:
        raise UsageError(
            Phrase(
                "{} is not UTF-8 text. Save it as UTF-8 and try again.", "{} 不是 UTF-8 文本。请另存为 UTF-8 后重试。"
            ).fill(path)
        ) from None
    except OSError as error:
        raise UsageError(Phrase("Cannot read {}: {}.", "无法读取 {}：{}。").fill(path, error.strerror)) from None
    if len(text) > MAX_USER_FILE_BYTES:
        raise UsageError(
            Phrase("{} is larger than the limit of {} MB.", "{} 超过了 {} MB 的上限。").fill(
                path, MAX_USER_FILE_BYTES // 2**20
            )
        )
    return text


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, keeping its permissions. A link at `path` is replaced, never written through."""
    if os.path.exists(path) and not os.path.isfile(path):  # a rename would replace a device or a pipe
        raise UsageError(f"Cannot write {path}: it is not a regular file.")
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        if path.is_file():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
