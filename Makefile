PYTHON ?= python3
REPO ?= examples/bookshop
Q ?= introduce this system
BIN := .venv/bin

# Passed through the environment, so that neither make nor the shell reads quotes or dollars in them.
export DEMO_REPO := $(value REPO)
export DEMO_REQUEST := $(value Q)
unexport REPO Q

.PHONY: demo test test-llama test-browser test-firefox test-likec4 lint docs

# Findings (exit code 1) are an answer, so only a job that could not be done fails the demo.
demo: .venv/installed
	@$(BIN)/archmate ask --yes --repo="$$DEMO_REPO" -- "$$DEMO_REQUEST" || { code=$$?; [ $$code = 1 ] || exit $$code; }

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

# Needs llama-server on PATH, or its path in LLAMA_SERVER.
test-llama: .venv/installed-dev
	$(BIN)/pytest -q -m llama

# Needs chromium on PATH, or its path in CHROMIUM.
test-browser: .venv/installed-dev
	$(BIN)/pytest -q -m browser

# Needs firefox and geckodriver on PATH.
test-firefox: .venv/installed-dev
	$(BIN)/pytest -q -m firefox

# Needs npm, and Node 22 or later.
test-likec4: .venv/installed-dev .tools/likec4
	LIKEC4=$(CURDIR)/.tools/likec4 $(BIN)/pytest -q -m likec4

.tools/likec4:
	npm install --silent --ignore-scripts --prefix $@ likec4@1.59.4

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/archmate check .

docs: .venv/installed
	$(BIN)/python scripts/command_reference.py > docs/commands.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@$(BIN)/python -m compileall -q src
	@touch $@ .venv/installed
