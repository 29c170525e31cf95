from types import SimpleNamespace

import pytest

from archmate.config.database import Database


@pytest.mark.parametrize(("kind", "mode"), [("ext4", "wal"), ("nfs4", "delete"), ("fuse.sshfs", "delete")])
def test_no_write_ahead_log_is_kept_in_a_network_folder(home, monkeypatch, kind, mode):
    with Database("notes.sqlite", "CREATE TABLE notes (text)").transaction() as earlier:
        earlier.execute("INSERT INTO notes VALUES ('kept')")
    earlier.close()
    mounts = {"/": "ext4", str(home.resolve()): kind}
    partitions = [SimpleNamespace(mountpoint=path, fstype=kind, opts="rw") for path, kind in mounts.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: partitions)
    with Database("notes.sqlite", "CREATE TABLE notes (text)").transaction() as database:
        assert database.execute("SELECT text, journal_mode FROM notes, pragma_journal_mode").fetchone() == (
            "kept",
            mode,
        )
