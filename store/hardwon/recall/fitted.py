"""The constants of scoring. `python -m tests.benchmarks.refit` fits them and writes this file."""

#: The bars that evidence must clear to be better than chance. `scales.py` says how each is used.
BARS = {
    "words_base": 0.39,
    "words_per_size": 0.025,
    "words_long_base": 0.2,
    "words_per_length": 0.13,
    "words_gap_base": 0.15,
    "words_gap_per_size": 0.05,
    "meaning_base": 0.075,
    "meaning_per_size": 0.07,
    "meaning_per_small_talk": 0.4,
    "meaning_per_length": 0.17,
    "meaning_least": 0.2,
    "meaning_gap": 0.39,
    "words_veto_margin": 0.65,
}

#: The weight of each of `calibration.Features` in the log-odds that a record bears on a prompt.
WEIGHTS = {
    "bias": -2.36,
    "no_vector": 0.35,
    "closeness": 4.49,
    "words": 3.3,
    "words_alone": 4.21,
    "coverage": 0.52,
    "cue_words": 3.45,
    "cited": 1.24,
    "size": -0.16,
    "length": 0.22,
    "small_talk": -0.18,
    "passage": -0.42,
    "behind": -3.17,
    "behind_alone": -2.18,
    "crowd": -4.3,
    "crowd_words": -3.05,
    "crowd_alone": -5.04,
}

#: The probabilities that score 1.0 and 1.8.
LIKELY = 0.0941
SURE = 0.39
