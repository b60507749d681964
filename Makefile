PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: bench chaos setup demo lint test

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint constraints.txt --editable '.[dev,rl]'
	touch $@

demo: setup
	.venv/bin/tiltyard demo

clients/web/node_modules: clients/web/package.json
	cd clients/web && npm install --no-audit --no-fund --silent
	touch $@

lint: setup clients/web/node_modules
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	cd clients/web && npm run --silent lint

test: setup
	scripts/install-programs
	$(MAKE) lint
	.venv/bin/pytest --numprocesses auto --dist worksteal

chaos: setup
	.venv/bin/python -m tests.chaos

bench/node_modules: bench/package.json
	cd bench && npm install --no-audit --no-fund --silent
	touch $@

bench: setup
	scripts/install-programs
	$(MAKE) bench/node_modules
	bench/run
