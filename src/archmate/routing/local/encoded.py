"""The functions' own examples, encoded in advance so that nobody waits for it. `scripts/encode_examples.py` does it."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from archmate.embedding.vectors import Vectors

SHIPPED = Path(__file__).with_name("encoded.npz")


def encoded_in_advance(text: str) -> Vectors | None:
    """The text's layer means, to no scale. They are found by the text itself, so an edited example is never stale."""
    layers = _shipped().get(_key(text))
    return None if layers is None else layers.astype(np.float32)


def ship(layers_by_text: Mapping[str, Vectors]) -> None:
    layers = np.array(list(layers_by_text.values()))
    steps = np.rint(127 * layers / np.abs(layers).max(axis=-1, keepdims=True)).astype(np.int8)
    np.savez_compressed(SHIPPED, keys=np.array(list(map(_key, layers_by_text)), np.uint64), layers=steps)


@cache
def _shipped() -> dict[int, Vectors]:
    with np.load(SHIPPED) as arrays:
        return dict(zip(arrays["keys"].tolist(), arrays["layers"], strict=True))


def _key(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
