"""Statistics learnt in advance from public intent data. `scripts/build_routing_statistics.py` rebuilds them."""

import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archmate.embedding.vectors import Vectors, unit

SHIPPED = Path(__file__).with_name("statistics.npz")


class Statistics:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = {name: array.astype(np.float32) for name, array in arrays.items() if name != "common_grams"}
        self.discounts = dict(zip(arrays["common_grams"].tolist(), arrays["discounts"].tolist(), strict=True))
        """Factors below 1 for the Chinese n-grams that requests of many intents use, such as 帮 and 怎么."""
        self.fingerprint = zlib.crc32(self._arrays["directions"].tobytes() + self._arrays["discounts"].tobytes())

    def whitened(self, views: Vectors) -> Vectors:
        """Unit vectors, shrunk along the directions in which wordings of one intent differ. Axes: view, text, width."""
        count = len(views)
        directions = self._arrays["directions"][:count]
        centred = unit(views) - self._arrays["centres"][:count, None]
        return unit(centred - centred @ directions.transpose(0, 2, 1) @ directions)

    def outcomes(self, stage: str, evidence: Vectors) -> Vectors:
        """For each row, the probabilities that the best route is right, that another is, and that none is."""
        hidden = np.tanh(evidence @ self._arrays[f"{stage}.hidden"] + self._arrays[f"{stage}.hidden_bias"])
        odds: Vectors = np.exp(hidden @ self._arrays[f"{stage}.out"] + self._arrays[f"{stage}.out_bias"])
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


@cache
def load_statistics(path: Path = SHIPPED) -> Statistics:
    with np.load(path) as arrays:
        return Statistics(arrays)
