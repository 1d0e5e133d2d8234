PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin

.PHONY: run install test lint

run: install
	$(BIN)/verij synth examples/highway -o highway.controller.json

install: .venv/installed

test: .venv/tools-installed
	$(BIN)/pytest -q -n auto

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

.venv/installed: pyproject.toml hatch_build.py .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q verij
	touch $@

.venv/tools-installed: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test,lint]'
	touch $@
