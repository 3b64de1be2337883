"""Turning text into vectors with an ONNX sentence model. Importing this loads numpy and onnxruntime."""

import os
from functools import lru_cache

# onnxruntime reports usage over the network unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from hardwon.errors import HardwonError
from hardwon.recall.embeddings.models import ModelFiles

Vector = NDArray[np.float32]

# Twice as many tokens took twice as long and found no more records.
MAX_TOKENS = 128
_MAX_CHARS = MAX_TOKENS * 16


class Encoder:
    """A loaded model. Threads may share one."""

    def __init__(self, files: ModelFiles) -> None:
        options = onnxruntime.SessionOptions()
        # On one short text, more threads cost more to start than they save.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        self._session = onnxruntime.InferenceSession(files.weights, options, ["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def encode(self, text: str) -> Vector:
        """The unit vector of a text. Its first line, which usually names the subject, makes up half."""
        text = text.strip()[:_MAX_CHARS]
        whole = self._embed(text)
        first_line, _, rest = text.partition("\n")
        return _unit(whole + self._embed(first_line)) if rest else whole

    def _embed(self, text: str) -> Vector:
        # One text a run: a quantised model scales by the whole batch, so neighbours would shift a vector.
        valid = text.encode(errors="replace").decode()
        ids = np.array(
            [self._tokenizer.encode(valid, padding=None, truncation=Truncation(MAX_TOKENS)).ids], np.int64
        )
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return _unit(tokens.mean(axis=0))


@lru_cache(maxsize=1)
def load(files: ModelFiles) -> Encoder:
    """The encoder for these files, loaded once a process. Files that are no sentence model are refused."""
    try:
        encoder = Encoder(files)
        if encoder.encode("").ndim != 1:
            raise ValueError("its first output is not a vector for each token")
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise HardwonError(
            f"The model in {files.folder} cannot be loaded: {error}. Try `hardwon model fetch --force`."
        ) from error
    return encoder


def _unit(vector: Vector) -> Vector:
    return (vector / np.linalg.norm(vector)).astype(np.float32)
