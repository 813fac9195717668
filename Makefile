PYTHON ?= python3
BASE := .venv-demo
DEV := .venv

.PHONY: demo test lint

demo: $(BASE)/.installed
	@$(BASE)/bin/keygist headline examples/bridge-zh.txt examples/ferry-en.txt
	@$(BASE)/bin/keygist summarize examples/market-zh.txt examples/library-en.md
	@$(BASE)/bin/keygist keywords examples/market-zh.txt examples/library-en.md --top 5

test: lint
	$(DEV)/bin/pytest -q

lint: $(DEV)/.installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

$(BASE)/.installed: pyproject.toml
	$(PYTHON) -m venv $(BASE)
	$(BASE)/bin/pip install -q -e .
	touch $@

$(DEV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
