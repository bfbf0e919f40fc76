PYTHON ?= python3
BIN := .venv/bin
VSCODE := editors/vscode

# Without cached bytecode, each process that a test starts compiles the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint vscode test-vscode clean

# The examples leak on purpose, so findings do not fail the demo.
demo: .venv/installed
	$(BIN)/splitlint check examples --exit-zero

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict src

vscode: dist/splitlint.vsix

# Needs code-server and Chromium, which .ci/run installs.
test-vscode: dist/splitlint.vsix .venv/installed-dev
	$(BIN)/pytest --exitfirst $(VSCODE)/tests

clean:
	rm -rf .venv .tools build dist $(VSCODE)/dist $(VSCODE)/node_modules

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed

$(VSCODE)/node_modules/installed: $(VSCODE)/package.json
	cd $(VSCODE) && npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

dist/splitlint.vsix: $(VSCODE)/node_modules/installed $(wildcard $(VSCODE)/src/*.ts $(VSCODE)/*.json $(VSCODE)/*.md)
	@mkdir -p dist
	cd $(VSCODE) && npm run --silent package -- --out ../../$@
