PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
# Without compiled files, every run of the hook would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test check test-harnesses stress bench bench-peers bench-recall screenshots model

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q store tui
	touch $@

model: $(READY)
	@$(BIN)/hardwon model fetch --download-only || echo "Going on without the model: recall will use words alone."

demo: model
	$(BIN)/hardwon demo

test: model
	$(BIN)/pytest --quiet --numprocesses auto

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.platforms

stress: $(READY)
	$(BIN)/python -m tests.store.stress

screenshots: model
	$(BIN)/python -m tests.screenshots

bench-recall: model
	$(BIN)/python -m tests.benchmarks.recall_quality $(DATA)
	$(if $(SESSIONS),$(BIN)/python -m tests.benchmarks.session_quality $(DATA) $(SESSIONS))

test-harnesses: $(READY)
	tests/harnesses/install-tools.sh
	tests/harnesses/run.sh --quiet

BENCHMARKS ?= recall_speed triggers writes harnesses commands occasional app replay curation continuity sources exchange redaction literal_search history long_history
bench: model
	@for name in $(BENCHMARKS); do echo "# $$name"; $(BIN)/python -m tests.benchmarks.$$name || exit; done

bench-peers: model
	tests/benchmarks/install-peers.sh
	$(BIN)/python -m tests.benchmarks.peers
