"""Where an embedding model's files are, and fetching them."""

import os
import re
from functools import cache
from importlib.machinery import PathFinder
from typing import NamedTuple

from hardwon.errors import HardwonError

_PINNED = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
_NO_RUNTIME = "the model needs onnxruntime, which has no wheel for this system and Python"
_TOKENIZER = "tokenizer.json"
# Best first: as the hub's repositories and optimum's exports name them.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class ModelFiles(NamedTuple):
    """A model that is on this machine. When `stamp` changes, so would its vectors."""

    name: str
    folder: str
    weights: str
    tokenizer: str
    stamp: str


def obstacle(model: str) -> str:
    """Why this model cannot be used, as a phrase; empty if it can."""
    if not switched_on():
        return "HARDWON_SEMANTIC turns the model off"
    if locate(model):
        return ""
    return f"{model} is not here; run `hardwon model fetch`" if _can_run() else _NO_RUNTIME


def switched_on() -> bool:
    return os.environ.get("HARDWON_SEMANTIC", "").strip().lower() not in ("0", "false", "no", "off")


def locate(model: str) -> ModelFiles | None:
    """The files of a hub name or of a folder, or None if they are not here or cannot run. Never uses the network."""
    folder = _folder(model) or _snapshot(model)
    tokenizer = os.path.join(folder, _TOKENIZER)
    if os.path.isabs(folder) and os.path.isfile(tokenizer):
        for name in _WEIGHTS:
            weights = os.path.normpath(os.path.join(folder, name))
            if os.path.isfile(weights) and _can_run():
                stamp = f"{model} {os.path.basename(folder)} {os.path.getsize(weights)}"
                return ModelFiles(model, folder, weights, tokenizer, stamp)
    return None


def fetch(model: str, *, force: bool = False) -> ModelFiles:
    """Download a model into Hugging Face's cache, with a progress bar on stderr, unless it is here."""
    if not _can_run():
        raise HardwonError(f"Recall goes by words alone: {_NO_RUNTIME}.")
    if not _folder(model) and (force or not locate(model)):
        _download(model, force)
    if files := locate(model):
        return files
    raise HardwonError(f"{model} has no ONNX model: it needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}.")


def _download(model: str, force: bool) -> None:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model):
        raise HardwonError(
            f"The model {model!r} is neither a hub name (owner/name) nor a folder's full path."
        )
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # So that one HTTP client, and its proxy, carries all of it.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    for name, value in list(os.environ.items()):
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            # GNOME's spelling, which the client refuses.
            os.environ[name] = value.replace("socks", "socks5", 1)
    from huggingface_hub import hf_hub_download, model_info

    revision = _PINNED.get(model)
    try:
        # Offline, this fails at once, where a download would retry for half a minute.
        offered = [file.rfilename for file in model_info(model, revision=revision, timeout=20).siblings or ()]
        if weights := next((name for name in _WEIGHTS if name in offered), None):
            for name in (_TOKENIZER, weights):
                hf_hub_download(model, name, revision=revision, force_download=force)
    except Exception as error:  # The hub's client passes on those of its HTTP library, too.
        cause = str(error).strip().partition("\n")[0]
        raise HardwonError(f"Cannot download {model}, so recall goes by words alone. {cause}") from error


@cache
def _can_run() -> bool:
    return PathFinder.find_spec("onnxruntime") is not None


def _folder(model: str) -> str:
    """Only a full path names a folder: a relative one would let a repository supply the model."""
    path = os.path.expanduser(model)
    return os.path.normpath(path) if os.path.isabs(path) else ""


def _snapshot(model: str) -> str:
    """Follows huggingface_hub's documented cache layout, since importing it would double a hook's time."""
    variable = os.environ.get
    home = variable("HF_HOME") or os.path.join(variable("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    cache = os.path.abspath(os.path.expandvars(os.path.expanduser(cache)))
    repository = os.path.join(cache, "models--" + model.replace("/", "--"))
    if not (revision := _PINNED.get(model)):
        try:
            with open(os.path.join(repository, "refs", "main"), encoding="utf-8") as ref:
                revision = ref.read().strip()
        except (OSError, ValueError):
            return ""
    return os.path.join(repository, "snapshots", revision)
