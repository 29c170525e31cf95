"""Arrays of vectors, one a row."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def unit(vectors: Vectors) -> Vectors:
    """Rows of length 1, whose dot product is their cosine. A row of zeros stays so."""
    lengths: Vectors = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return vectors / (lengths + np.float32(1e-12))
