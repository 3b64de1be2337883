#!/bin/sh
# Installs the products that peers.py times beside Hardwon, into $PEERS (default: .tools/peers/).
# Needs uv and micromamba. What is already there is kept.
set -eu
PEERS=${PEERS:-$(cd "$(dirname "$0")/../.." && pwd)/.tools/peers}
mkdir -p "$PEERS"
cd "$PEERS"

# Both peers load SQLite extensions, which this build of Python allows.
[ -x python/bin/python ] || micromamba create -q -y -p "$PEERS/python" -c conda-forge python=3.12

peer() {
  name=$1 program=$2
  shift 2
  [ -x "$name/bin/$program" ] && return
  uv venv -q --clear -p python/bin/python "$name"
  uv pip install -q --compile-bytecode -p "$name/bin/python" "$@"
}
peer mcp-memory-service memory 'mcp-memory-service[sqlite]==12.4.0' 'tokenizers<1'
peer basic-memory bm basic-memory==0.24.1

[ -f minilm/onnx/model.onnx ] || basic-memory/bin/python -c "
from huggingface_hub import snapshot_download
snapshot_download('Xenova/all-MiniLM-L6-v2', local_dir='minilm', allow_patterns=['onnx/model.onnx', '*.json', 'vocab.txt'])"
