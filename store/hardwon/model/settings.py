"""Every setting, with its default."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hardwon.model.record import NOTHING


class Settings(NamedTuple):
    inject: bool = True
    log_prompts: bool = True
    harvest: bool = True
    capture_rules: bool = True
    ask_to_record: bool = True
    index_on_read: bool = True
    hold_agent_writes: bool = False
    tools: str = "core"
    max_records: int = 3
    record_chars: int = 900
    total_chars: int = 2600
    standing_share: float = 0.4
    threshold: float = 1.0
    sure_threshold: float = 1.8
    weights: Mapping[str, float] = NOTHING
    synonyms: Sequence[Sequence[str]] = ()
    model: str = "Xenova/all-MiniLM-L6-v2"
    repeat_after_prompts: int = 50
    baseline_tokens: int = 1200
    index_tokens: int = 1500
    audit_limit: int = 50_000
    history_mb: int = 64
    theme: str = "hardwon-dark"
    backups: int = 3
    proposals_folder: str = "docs/proposals"
    protected_paths: Sequence[str] = ("AGENTS.md", "docs/decisions/", "docs/adr/")
    llm_url: str = ""
    llm_model: str = ""
    llm_command: str = ""
    llm_key_env: str = "HARDWON_LLM_API_KEY"
    llm_timeout: float = 20.0
    llm_summaries: bool = False
    llm_expansion: bool = False
    router: str = "smart"
    router_strategy: str = "task"


class Setting(NamedTuple):
    """One setting as a person sees it. `source` is `default`, `user` or `project`."""

    name: str
    value: Any
    source: str
    help: str
