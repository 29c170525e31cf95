"""Turning the published model into files that load at once: an int8 ONNX graph, and tables to memory-map."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open

from archmate.embedding.model import GRAPH_FILE, MODEL, EncoderUnavailable
from archmate.embedding.vocabulary import write_vocabulary

_SHAPE = {"vocab_size": 250_037, "hidden_size": 384, "num_hidden_layers": 12}
_ORT = "com.microsoft"


def convert(sources: list[Path], folder: Path) -> None:
    config_file, tokenizer_file, weights_file = sources
    try:
        config = json.loads(config_file.read_bytes())
        if any(config.get(key) != value for key, value in _SHAPE.items()):
            raise EncoderUnavailable(f"{config_file.parent} holds another model than {MODEL}.")
        write_vocabulary(json.loads(tokenizer_file.read_bytes()), folder)
        with safe_open(weights_file, "numpy") as weights:
            words, scales = _quantized(weights.get_tensor("embeddings.word_embeddings.weight"))
            np.save(folder / "words.npy", words)
            np.save(folder / "scales.npy", scales)
            onnx.save(_Bert(weights, config).model(), folder / GRAPH_FILE)
    except (ValueError, KeyError, SafetensorError) as error:
        raise EncoderUnavailable(f"The encoder's files in {config_file.parent} are damaged: {error}.") from None


def _quantized(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row as int8, with the scale that restores it."""
    scales = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-9) / 127
    scaled = rows / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


class _Bert:
    """A graph from the word vectors of one text to each layer's token states, named `layer1` and so on."""

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._tensor, self._config = weights.get_tensor, config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        states = [self._embeddings()]
        for index in range(self._config["num_hidden_layers"]):
            states.append(self._layer(states[-1], f"encoder.layer.{index}", f"layer{index + 1}"))
        shape: list[int | str] = [1, "tokens", self._config["hidden_size"]]
        first, *outputs = (helper.make_tensor_value_info(n, TensorProto.FLOAT, shape) for n in ["words", *states[1:]])
        graph = helper.make_graph(self._nodes, "encoder", [first], outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_ORT, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _embeddings(self) -> str:
        segment = self._tensor("embeddings.token_type_embeddings.weight")[0]
        places = self._tensor("embeddings.position_embeddings.weight") + segment
        length = self._add("Shape", "words", start=1, end=2)
        placed = self._add("Add", "words", self._add("Slice", places, np.array([0], np.int64), length))
        norm = self._norm("embeddings")
        return self._add("LayerNormalization", placed, *norm, epsilon=self._config["layer_norm_eps"])

    def _layer(self, state: str, prefix: str, name: str) -> str:
        attended = self._residual(self._attention(state, prefix), state, f"{prefix}.attention.output")
        widened = self._dense(attended, f"{prefix}.intermediate")
        activated = self._add("BiasGelu", widened, self._tensor(f"{prefix}.intermediate.dense.bias"), domain=_ORT)
        return self._residual(activated, attended, f"{prefix}.output", name)

    def _attention(self, state: str, prefix: str) -> str:
        parts = [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")]
        rows, scales = _quantized(np.concatenate([self._tensor(f"{part}.weight") for part in parts]))
        bias = np.concatenate([self._tensor(f"{part}.bias") for part in parts])
        values, scale, zero = (f"{state}.{part}" for part in ("values", "scale", "zero"))
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [state], [values, scale, zero]))
        inputs: list[Any] = [values, rows.T, bias, scale, scales, "", zero]
        return self._add("QAttention", *inputs, domain=_ORT, num_heads=self._config["num_attention_heads"])

    def _residual(self, state: str, skipped: str, prefix: str, name: str = "") -> str:
        bias = self._tensor(f"{prefix}.dense.bias")
        inputs: list[Any] = [self._dense(state, prefix), skipped, *self._norm(prefix), bias]
        epsilon = self._config["layer_norm_eps"]
        return self._add("SkipLayerNormalization", *inputs, name=name, domain=_ORT, epsilon=epsilon)

    def _dense(self, state: str, prefix: str) -> str:
        rows, scales = _quantized(self._tensor(f"{prefix}.dense.weight"))
        return self._add("DynamicQuantizeMatMul", state, rows.T, scales, domain=_ORT)

    def _norm(self, prefix: str) -> list[NDArray[np.float32]]:
        return [self._tensor(f"{prefix}.LayerNorm.{part}") for part in ("weight", "bias")]

    def _add(self, operator: str, *inputs: str | NDArray[Any], name: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = name or f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name
