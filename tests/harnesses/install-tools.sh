#!/bin/sh
# Installs real agent harnesses for the tests in this folder, into $TOOLS (default: .tools/).
# Usage: install-tools.sh [dsh] [npm]    "npm" is Claude Code, Codex and Gemini CLI; the default is both.
# Needs Linux, python3 and micromamba. What is already there is kept.
set -eu
TOOLS=${TOOLS:-$(cd "$(dirname "$0")/../.." && pwd)/.tools}
mkdir -p "$TOOLS"
[ $# -gt 0 ] || set -- dsh npm

conda_package() { [ -x "$TOOLS/$1/bin/$1" ] || micromamba create -q -y -p "$TOOLS/$1" -c conda-forge "$2"; }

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
      [ -x "$TOOLS/npm/node_modules/.bin/gemini" ] && continue
      conda_package node nodejs=24
      PATH="$TOOLS/node/bin:$PATH" npm install --silent --prefix "$TOOLS/npm" \
        @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0
      ;;
    *) echo "unknown part: $part (use dsh or npm)" >&2; exit 2 ;;
  esac
done
