"""What each setting is for, and which values it takes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon.errors import HardwonError
from hardwon.model.recall import SIGNALS
from hardwon.model.settings import Settings


class Rule(NamedTuple):
    help: str
    between: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()


RULES = {
    "inject": Rule("Hand recalled records to agents."),
    "log_prompts": Rule(
        "Keep redacted prompts and queries in the audit trail and the history. Replay needs them."
    ),
    "harvest": Rule("Keep a compaction summary's notes for its session, and put a few in Review."),
    "capture_rules": Rule("Turn lasting rules in your prompts into standing constraints."),
    "ask_to_record": Rule("Ask the agent to record a recurring error's remedy, or a rule of yours."),
    "index_on_read": Rule("Index a file when an agent reads or edits it."),
    "hold_agent_writes": Rule("Keep what agents write out of recall until a person accepts it."),
    "tools": Rule(
        "Which tools agents are shown: the core eight, or all. Every tool can be called either way.",
        choices=("core", "all"),
    ),
    "max_records": Rule("Most records in one recall, standing constraints aside.", (1, 40)),
    "record_chars": Rule("Most characters for one record.", (120, 9000)),
    "total_chars": Rule("Most characters in one recall, headings and markers included.", (300, 9000)),
    "standing_share": Rule("The part of total_chars that standing constraints may take.", (0, 1)),
    "threshold": Rule(
        "The score at which a record goes in as a brief, unless the index lists it or is full.", (0, 100)
    ),
    "sure_threshold": Rule(
        "The score at which a record goes in whole, or at all if the index lists it or is full.", (0, 100)
    ),
    "weights": Rule('A factor for each signal, such as { file = 2, "words:details" = 0.5 }.'),
    "synonyms": Rule('Groups of phrases that mean the same, such as [["db pool", "connection pool"]].'),
    "model": Rule("The embedding model: a Hugging Face name or a folder."),
    "repeat_after_prompts": Rule(
        "Prompts after which a record may go in again, where a harness does not report compaction.",
        (1, 100_000),
    ),
    "baseline_tokens": Rule("Most tokens for the task and the rules in a session's baseline.", (100, 2400)),
    "index_tokens": Rule("Most tokens for the baseline's index of records; 0 lists none.", (0, 2400)),
    "audit_limit": Rule("Entries that the audit trail keeps.", (1, 10_000_000)),
    "history_mb": Rule(
        "Megabytes that the history of sessions and commits may take. The oldest goes first.", (1, 100_000)
    ),
    "theme": Rule("The app's colours: hardwon-dark, hardwon-light or any Textual theme."),
    "backups": Rule("Automatic backups to keep of each store; 0 makes none.", (0, 100)),
    "proposals_folder": Rule("Where docs_sync writes new proposals."),
    "protected_paths": Rule("Paths that docs_sync never writes to."),
    "llm_url": Rule("An OpenAI-compatible endpoint for the optional language model; empty for none."),
    "llm_model": Rule("The language model's name at that endpoint."),
    "llm_command": Rule("A harness, such as claude, or a command line that drafts leads; empty for none."),
    "llm_key_env": Rule("The environment variable that holds the endpoint's key."),
    "llm_timeout": Rule("Seconds to wait for the language model.", (0.1, 600)),
    "llm_summaries": Rule("Have the language model summarise document sections as they are indexed."),
    "llm_expansion": Rule("Have the language model reword explicit searches."),
    "router": Rule(
        "When a configured language model picks among candidates.", choices=("off", "smart", "always")
    ),
    "router_strategy": Rule("What the router looks for.", choices=("task", "compliance", "orient")),
}


def check(name: str, value: Any) -> None:
    """Refuse a setting that does not exist, or a value that it cannot take."""
    if name not in RULES:
        from difflib import get_close_matches

        guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, RULES, 1))
        raise HardwonError(f"There is no setting {name!r}.{guess}")
    if expected := _expected(name, value):
        raise HardwonError(f"{name} must be {expected}, not {value!r}.")


def _expected(name: str, value: Any) -> str:
    rule, shape = RULES[name], type(Settings._field_defaults[name])
    if rule.between:
        low, high = rule.between
        fits = type(value) in (int, shape) and low <= value <= high
        return "" if fits else f"a {'whole ' * (shape is int)}number from {low:,} to {high:,}"
    if rule.choices:
        return "" if value in rule.choices else f"one of {', '.join(rule.choices)}"
    if name == "weights":
        fits = isinstance(value, Mapping) and all(
            signal in SIGNALS and type(factor) in (int, float) and 0 <= factor <= 100
            for signal, factor in value.items()
        )
        return "" if fits else f"a table of factors from 0 to 100 for {', '.join(SIGNALS)}"
    if shape is tuple:
        groups = value if name == "synonyms" and isinstance(value, list | tuple) else [value]
        fits = all(isinstance(g, list | tuple) and all(isinstance(word, str) for word in g) for g in groups)
        return "" if fits else "a list of " + "lists of " * (name == "synonyms") + "strings"
    return "" if type(value) is shape else "true or false" if shape is bool else "a string"
