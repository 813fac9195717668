PYTHON ?= python$(shell cat .python-version)
BASE := .venv-demo
DEV := .venv

RUNS ?= runs/bench

.PHONY: bench demo test lint

demo: $(BASE)/.installed
	@$(BASE)/bin/keygist headline examples/bridge-zh.txt examples/ferry-en.txt
	@$(BASE)/bin/keygist summarize examples/market-zh.txt examples/library-en.md
	@$(BASE)/bin/keygist keywords examples/market-zh.txt examples/library-en.md --top 5

test: lint
	OMP_NUM_THREADS=1 $(DEV)/bin/pytest -q -n auto --maxprocesses 4 --dist loadfile

bench: $(DEV)/.installed
	$(if $(DATA),,$(error name the data folder: make bench DATA=FOLDER))
	$(DEV)/bin/uv pip install -q --python $(DEV) --group bench
	$(DEV)/bin/python benchmarks/bench.py $(DATA) $(RUNS) --plot $(RUNS)/speed.svg

lint: $(DEV)/.installed
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/lint-imports

$(BASE)/.installed: pyproject.toml
	$(PYTHON) -m venv $(BASE)
	$(BASE)/bin/pip install -q -e .
	touch $@

$(DEV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(DEV)
	$(DEV)/bin/pip install -q uv
	$(DEV)/bin/uv pip install -q --python $(DEV) -e ".[dev]"
	touch $@
