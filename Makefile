PYTHON ?= python3
BIN := .venv/bin
DECK := dist/pca.apkg
# The requirements files list every package, so pip resolves nothing and compiles nothing.
INSTALL := $(BIN)/python -m pip --disable-pip-version-check install --quiet --no-deps
RESOLVE := $(BIN)/uv pip compile --universal --python-version 3.15 --only-binary :all: \
	--no-header --no-annotate

# Asking find, and about folders too, notices added and deleted files, and copes with spaces.
STALE := $(shell test -f $(DECK) && find source media deckproof -name __pycache__ -prune -o \
	-cnewer $(DECK) ! \( -type d -path 'deckproof*' \) -print 2>/dev/null | head -n 1)

$(DECK): .venv/installed $(if $(STALE),FORCE)
	$(BIN)/deckproof build --strict -o $@

check: .venv/installed
	$(BIN)/deckproof check --strict --coverage

preview: .venv/installed
	$(BIN)/deckproof preview --watch

release: .venv/installed
	$(BIN)/deckproof release --strict $(or $(VERSION),$(error say which: make release VERSION=1.0))

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make bench DECKS="a.json b.json"` also times those decks.
bench: .venv/installed-dev
	$(BIN)/python -m scripts.bench $(ONLY)

# Mutation testing of the code that decides a verdict. `mutmut show NAME` prints a survivor.
mutate: .venv/installed-dev
	$(BIN)/mutmut run
	$(BIN)/mutmut results

# Pins the latest release of every library, and keeps the comments at the top of each file.
pins: .venv/installed-dev
	{ grep '^#' requirements.txt && $(RESOLVE) pyproject.toml; } > .venv/requirements.txt
	{ grep '^#' requirements-dev.txt && $(RESOLVE) --group dev -c .venv/requirements.txt && \
		$(RESOLVE) --group reviewer --no-deps; } > .venv/requirements-dev.txt
	mv .venv/requirements.txt .venv/requirements-dev.txt .

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' || { \
		echo "deckproof needs Python 3.15 or later, but $(PYTHON) is $$($(PYTHON) -V 2>&1)."; \
		echo "Install Python 3.15, then run: make PYTHON=python3.15"; exit 1; } >&2
	$(PYTHON) -m venv --clear .venv
	$(INSTALL) --only-binary :all: -r requirements.txt
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q deckproof
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(INSTALL) --only-binary :all: -r requirements-dev.txt
	touch $@

.PHONY: check preview release test lint bench mutate pins FORCE
