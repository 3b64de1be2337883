"""Seeded damage to texts, for the parsers' property tests."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

quick = settings(
    max_examples=100, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)


@st.composite
def spliced(draw, text, fragments):
    """The text with a few stretches replaced by fragments of its language, or by anything."""
    insertions = st.sampled_from(fragments) | st.text(max_size=3)
    for _ in range(draw(st.integers(1, 8))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(insertions) + text[start + draw(st.integers(0, 12)) :]
    return text
