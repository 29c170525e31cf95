"""Build the GGUF file that the llama.cpp tests run: `python scripts/make_test_model.py OUT.gguf [NAME]`.

The model is Hugging Face's SmolLM2-135M-Instruct (Apache-2.0). It is large enough to exercise a protocol, and far too
small to judge an answer by. NAME picks another of its family, such as HuggingFaceTB/SmolLM2-1.7B-Instruct.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

SOURCE = "HuggingFaceTB/SmolLM2-135M-Instruct"

# The model's own template leaves tools out. llama.cpp works out how to parse calls from how a template writes them.
CHAT_TEMPLATE = """\
{% if tools %}<|im_start|>system
You have these tools: {{ tools | map(attribute="function") | list | tojson }}
To use one, write <tool_call>{"name": "...", "arguments": {...}}</tool_call><|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{% if message.content %}{{ message.content }}{% endif %}{% for call in message.tool_calls or [] %}\
<tool_call>{"name": {{ call.function.name | tojson }}, "arguments": {{ call.function.arguments | tojson }}}</tool_call>\
{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


def describe_network(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer, folder):
    vocabulary = gguf.BpeVocab(folder)
    added = {token["content"] for token in json.loads((folder / "tokenizer.json").read_bytes())["added_tokens"]}
    tokens = sorted(vocabulary.vocab, key=vocabulary.vocab.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens])
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.chat_template = CHAT_TEMPLATE
    special.add_to_gguf(writer, quiet=True)


def from_bfloat16(tensor):
    upper_halves = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32)
    return (upper_halves << 16).view(np.float32).reshape(tensor["shape"])


def interleave_halves(weights, head_size):
    """Transformers rotates row i of a head with row i + head_size / 2, and llama.cpp rotates neighbouring rows."""
    order = np.arange(len(weights)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1)
    return weights[order.ravel()]


def add_weights(writer, folder, config):
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for name, tensor in deserialize((folder / "model.safetensors").read_bytes()):
        weights, target = from_bfloat16(tensor), names.get_name(name, try_suffixes=[".weight"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = interleave_halves(weights, config["hidden_size"] // config["num_attention_heads"])
        if weights.ndim == 1:
            writer.add_tensor(target, weights)
        else:
            writer.add_tensor(target, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits)


def build(target, source=SOURCE):
    folder = Path(snapshot_download(source, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    draft = target.with_suffix(".part")
    writer = gguf.GGUFWriter(draft, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.replace(target)


if __name__ == "__main__":
    build(Path(sys.argv[1]), *sys.argv[2:])
