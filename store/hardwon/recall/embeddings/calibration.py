"""Measures a model once for each store, so that one set of thresholds serves any model."""

from itertools import combinations
from statistics import fmean

import numpy as np

from hardwon.db.vectors import Space, pack
from hardwon.recall.embeddings.encoder import Encoder

_SMALL_TALK = (
    "",
    "please do that next",
    "explain this code",
    "change this function",
    "make it better",
    "ok thanks, go ahead",
    "write a small program",
    "what do you think?",
    "run it and show me",
    "clean this up",
    "tell me about it",
    "fix this",
    "add a test and commit",
    "help me with something",
)
# Problems that have nothing to do with one another, each in English and in Chinese.
_PROBLEMS = {
    "The printer driver cannot be installed": "无法安装打印机驱动",
    "Sound stops when the video is paused": "视频暂停后没有声音",
    "The compiler warns about an unused variable": "编译器警告变量未使用",
    "The window opens on the wrong monitor": "窗口在错误的显示器上打开",
    "Saving a large document is slow": "保存大文档很慢",
    "The calendar shows the wrong week": "日历显示的周数不对",
    "The server closes the connection too early": "服务器过早关闭连接",
    "The font is too small in the menu": "菜单里的字体太小",
}
# How far above chance translations must lie. Multilingual models are near 0.8, English ones near 0.
_READS_CHINESE = 0.5
# A multilingual model's cosines scatter more widely around chance, so it starts counting later.
_LOOSER = 0.17


def measure(encoder: Encoder, model: str) -> Space:
    english = [encoder.encode(text) for text in _PROBLEMS]
    chinese = [encoder.encode(text) for text in _PROBLEMS.values()]
    chance = fmean(float(one @ other) for one, other in combinations(english, 2))
    translated = fmean(float(one @ other) for one, other in zip(english, chinese, strict=True))
    small_talk = np.sum([encoder.encode(text) for text in _SMALL_TALK], axis=0)
    multilingual = translated - chance > _READS_CHINESE * (1 - chance)
    return Space(model, chance + _LOOSER * multilingual, multilingual, pack(small_talk))
