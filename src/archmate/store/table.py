"""Entries by key, spread over several files so that a query reads, and an edit rewrites, only a few of them."""

import zlib
from collections.abc import Container
from pathlib import Path
from typing import Any

from archmate.store.cache_file import CacheFile

_KEYS_PER_SHARD = 100
_MAX_SHARDS = 256


class Table:
    """`size` is about the number of keys that it will hold. Only the empty key and the `wanted` ones are saved."""

    def __init__(self, root: Path, name: str, size: int, wanted: Container[str]) -> None:
        self._root, self._count, self._wanted = root, 1, wanted
        # Steps of four, so that a growing repository seldom has to fill its tables again.
        while self._count < min(size / _KEYS_PER_SHARD, _MAX_SHARDS):
            self._count *= 4
        self._name = f"{name}-{self._count}"
        self._shards: dict[int, dict[str, Any]] = {}
        self._changed: set[int] = set()

    def get(self, key: str) -> Any:
        return self._shard(self._number(key)).get(key)

    def put(self, key: str, entry: Any) -> None:
        number = self._number(key)
        self._shard(number)[key] = entry
        self._changed.add(number)

    def save(self) -> None:
        while self._changed:
            number = self._changed.pop()
            entries = self._shards[number].items()
            self._file(number).save({key: entry for key, entry in entries if not key or key in self._wanted})

    def _number(self, key: str) -> int:
        return zlib.crc32(key.encode(errors="replace")) % self._count

    def _shard(self, number: int) -> dict[str, Any]:
        if number not in self._shards:
            self._shards[number] = self._file(number).load() or {}
        return self._shards[number]

    def _file(self, number: int) -> CacheFile:
        return CacheFile(self._root, f"{self._name}-{number}")
