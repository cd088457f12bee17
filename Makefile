# Each target does its own set-up, in .venv. docs/development/setup.md has the details.

# The first Python that is new enough; `make run PYTHON=/path/to/python` picks another.
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python3.14 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& { echo $$name; break; }; done)
BIN := .venv/bin
# pygraphviz's Linux wheel bundles Graphviz but links to these, and needs a font to measure text.
DRAWING_PACKAGES := $(shell cat packages.txt)
# Playwright's driver needs libatomic1, whichever browser it drives.
BROWSER_PACKAGES := chromium chromium-headless-shell fonts-liberation libatomic1
# A worker a core, each with a server and a browser. Tests are handed out a few at a time, or one
# worker would be left with all the long ones.
# Containers often forbid bytecode files, and then each process of the run compiles the code anew.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 4 --maxschedchunk 4
DENO_LINT := DENO_NO_UPDATE_CHECK=1 NO_COLOR=1 $(BIN)/deno lint explorer
BROWSER_GLOBALS := CSS|ResizeObserver|devicePixelRatio|document|getComputedStyle|history|innerHeight
BROWSER_GLOBALS := $(BROWSER_GLOBALS)|innerWidth|matchMedia|MutationObserver|parent|requestAnimationFrame
BROWSER_GLOBALS := $(BROWSER_GLOBALS)|CSSFontFaceRule|DOMMatrix|Image|Node|OffscreenCanvas|Range
BROWSER_GLOBALS := $(BROWSER_GLOBALS)|IntersectionObserver|SVGElement|XMLSerializer

.PHONY: run test test-fast bench lint format clean drawing browser postgres

run: drawing .venv/has-kernels
	@$(BIN)/tree-explorer serve $(ARGS)

test: .venv/has-test drawing browser postgres
	$(PYTEST) $(ARGS)

test-fast: .venv/has-test drawing
	$(PYTEST) -m 'not slow' --ignore tests/ui $(ARGS)

bench: .venv/has-test .venv/has-bench drawing browser
	@# dtreeviz draws with the system's Graphviz.
	@command -v dot >/dev/null || sh scripts/apt-install graphviz
	$(BIN)/python -m benchmarks $(ARGS)

# The test packages too, so that mypy sees the same libraries on every machine.
lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(DENO_LINT) --rules-include=eqeqeq,no-eval --rules-exclude=no-window,no-window-prefix
	@# Deno cannot be told of a browser's names, so they are taken out of its list of undefined ones.
	@! $(DENO_LINT) --rules-include=no-undef --compact 2>&1 \
	| grep -F '(no-undef)' | grep -vE ' - ($(BROWSER_GLOBALS)) is not defined'

format: .venv/has-lint
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

clean:
	rm -rf .venv build dist .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Tree Explorer needs Python 3.11 or newer." >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh scripts/apt-install $(notdir $(PYTHON))-venv
	$(PYTHON) -m venv .venv

.venv/has-app: pyproject.toml | $(BIN)/pip
	@echo "Installing Tree Explorer into .venv. The first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# The app would compile them itself, but behind its first visitor's progress bar.
.venv/has-kernels: .venv/has-app $(shell grep -rl --include='*.py' kernels.jit explorer)
	@echo "Compiling the tree engine for this computer."
	@$(BIN)/python scripts/compile_kernels.py
	@touch $@

# One rule for each extra in pyproject.toml: has-test, has-lint and has-bench.
.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ .venv/has-app

drawing: .venv/has-app
	@$(BIN)/python -c 'import pygraphviz' 2>/dev/null || sh scripts/apt-install $(DRAWING_PACKAGES)

# Debian packages Chromium itself. Elsewhere (Ubuntu has only a snap) Playwright fetches its own.
browser: .venv/has-test
	@$(BIN)/python -c 'from tests.support import check_browser; check_browser()' 2>/dev/null \
	|| { grep -qsx ID=debian /etc/os-release && sh scripts/apt-install $(BROWSER_PACKAGES); } \
	|| { $(BIN)/playwright --version >/dev/null 2>&1 || sh scripts/apt-install libatomic1; \
		$(BIN)/playwright install $(if $(shell command -v apt-get),--with-deps) chromium; }

# The tests of the SQL export start a server of their own.
postgres: .venv/has-test
	@$(BIN)/python -c 'from tests.databases import postgres_programs; postgres_programs()' \
	2>/dev/null || sh scripts/apt-install postgresql

# Two installs into one environment must not overlap.
.NOTPARALLEL:
