#!/bin/sh
# Runs the tests in this folder with an empty environment, a throw-away HOME and a loopback-only network.
# Usage: run.sh [PYTEST ARGUMENTS], for example `run.sh -k dsh`. Needs Linux and install-tools.sh.
set -eu
REPO=$(cd "$(dirname "$0")/../.." && pwd)
TOOLS=${TOOLS:-$REPO/.tools}
PYTHON=${PYTHON:-$REPO/.venv/bin/python}
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
[ "$(id -u)" = 0 ] && NAMESPACE=-n || NAMESPACE=-rn

cd "$REPO"
# The embedding model is used if it is already in the cache.
env -i HOME="$SCRATCH" LANG=C.UTF-8 SHELL=/bin/bash SANDBOXED=1 TOOLS="$TOOLS" \
  HF_HUB_OFFLINE=1 HF_HUB_CACHE="${HF_HUB_CACHE:-${HF_HOME:-$HOME/.cache/huggingface}/hub}" \
  PATH="$TOOLS/dsh/bin:$TOOLS/node/bin:$TOOLS/bwrap/bin:$TOOLS/npm/node_modules/.bin:$TOOLS/more/node_modules/.bin:/usr/sbin:/usr/bin:/bin" \
  unshare $NAMESPACE sh -c 'ip link set lo up && exec "$@"' sh "$PYTHON" -m pytest tests/harnesses "$@"
