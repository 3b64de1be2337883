#!/bin/sh
# Installs real agent harnesses for the tests in this folder, into $TOOLS (default: .tools/).
# Usage: install-tools.sh [dsh] [npm]    The default is both.
# "npm" is every harness but dsh, and older versions that read the same settings.
# Needs Linux, python3 and micromamba. What is already there is kept.
set -eu
TOOLS=${TOOLS:-$(cd "$(dirname "$0")/../.." && pwd)/.tools}
mkdir -p "$TOOLS"
[ $# -gt 0 ] || set -- dsh npm

conda_package() { [ -x "$TOOLS/$1/bin/$1" ] || micromamba create -q -y -p "$TOOLS/$1" -c conda-forge "$2"; }
npm_packages() {
  prefix=$TOOLS/$1 && shift
  [ -d "$prefix/node_modules/.bin" ] || PATH="$TOOLS/node/bin:$PATH" npm install --silent --prefix "$prefix" "$@"
}

# dsh and Codex refuse to run shell commands without it.
conda_package bwrap bubblewrap
for part in "$@"; do
  case $part in
    dsh)
      [ -x "$TOOLS/dsh/bin/dsh" ] && continue
      python3 -m venv "$TOOLS/dsh"
      "$TOOLS/dsh/bin/pip" install -q --pre deepseek-harness-sdk==0.2.1rc2
      ;;
    npm)
      conda_package node nodejs=24
      npm_packages npm @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0
      npm_packages more opencode-ai@1.19.5 @github/copilot@1.0.102 @earendil-works/pi-coding-agent@1.11.0 \
        @qwen-code/qwen-code@0.24.4
      npm_packages older @anthropic-ai/claude-code@2.1.110 @openai/codex@0.140.0
      npm_packages oldest @anthropic-ai/claude-code@2.0.30
      ;;
    *) echo "unknown part: $part (use dsh or npm)" >&2; exit 2 ;;
  esac
done
