"""The SQLite files that hold what users store."""

import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from archmate.config.folders import data_folder
from archmate.errors import ConfigError

_NETWORK_FILE_SYSTEMS = re.compile("nfs|cifs|smb|afp|afs|webdav|9p|fuse(?!blk)|virtiofs|vboxsf|ceph|lustre|gpfs|beegfs")


def journal_mode(path: Path) -> str:
    """A write-ahead log is faster, but needs shared memory, which a network folder does not give."""
    import psutil

    path = path.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    is_local = (
        mount and not _NETWORK_FILE_SYSTEMS.match(mount.fstype.removeprefix("mac")) and "remote" not in mount.opts
    )
    return "WAL" if is_local else "DELETE"


class Database:
    """A file in the data folder. Its format version is the number of `migrations` that have been applied."""

    def __init__(self, name: str, *migrations: str) -> None:
        self._name, self._migrations = name, migrations
        self._lock = threading.RLock()
        self._connections: dict[Path, sqlite3.Connection] = {}

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        path = data_folder() / self._name
        try:
            with self._lock, self._connections.get(path) or self._open(path) as connection:
                yield connection
        except (OSError, sqlite3.Error) as error:
            raise ConfigError(f"Cannot use {path}: {error}. Set ARCHMATE_HOME to store data elsewhere.") from None

    def _open(self, path: Path) -> sqlite3.Connection:
        path.parent.mkdir(parents=True, exist_ok=True)
        from filelock import FileLock

        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                path.touch(mode=0o600)
            connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > len(self._migrations):
                connection.close()
                raise ConfigError(f"{path} has format {version}, from a newer Archmate. Upgrade to open it.")
            connection.executescript(f"PRAGMA journal_mode={journal_mode(path)}; PRAGMA synchronous=NORMAL")
            connection.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")
            for number, script in enumerate(self._migrations[version:], version + 1):
                connection.executescript(f"BEGIN; {script}; PRAGMA user_version={number}; COMMIT")
        self._connections[path] = connection
        return connection
