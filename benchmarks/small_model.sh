#!/bin/sh
# Runs model_quality.py, with the same arguments, on SmolLM2-1.7B-Instruct with replies capped at 900 tokens.
# Needs llama-server on PATH, or its path in LLAMA_SERVER. The first run downloads 3.4 GB, unless GGUF names the model.
set -eu
cd "$(dirname "$0")/.."
model=${GGUF:-.tools/smollm2-1.7b.gguf}
port=${PORT:-18080}
mkdir -p .tools
rm -f .tools/small_model.log
[ -f "$model" ] || .venv/bin/python scripts/make_test_model.py "$model" HuggingFaceTB/SmolLM2-1.7B-Instruct
cat > .tools/small_model.toml <<END
[models.small]
model = "SmolLM2-1.7B-Instruct"
base_url = "http://127.0.0.1:$port/v1"
max_output_tokens = 900
timeout = 3000
END
"${LLAMA_SERVER:-llama-server}" -m "$model" --host 127.0.0.1 --port "$port" --ctx-size 8192 --parallel 1 --temp 0 \
    --threads "${THREADS:-2}" --offline --no-ui 2> .tools/small_model.log &
server=$!
trap 'kill $server' EXIT
until grep -qs "server is listening" .tools/small_model.log; do kill -0 $server; sleep 1; done
.venv/bin/python benchmarks/model_quality.py --config .tools/small_model.toml "$@"
