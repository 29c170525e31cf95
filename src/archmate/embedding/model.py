"""Which published model the encoder is, and the names of its files."""

from archmate.errors import ModelError

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
SOURCE_FILES = ("config.json", "tokenizer.json", "model.safetensors")
FORMAT = 1
GRAPH_FILE = f"encoder-{FORMAT}.onnx"


class EncoderUnavailable(ModelError):
    """The encoder is not on this machine and cannot be fetched, or its files are broken."""
