export PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: bench chaos setup demo docs lint test

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	scripts/make-venv

demo: setup
	.venv/bin/tiltyard demo

# The target is a file of its own, since a failed install also leaves the folder.
%/node_modules/.installed: %/package.json
	cd $* && npm install --no-audit --no-fund --loglevel=error
	touch $@

lint: setup clients/web/node_modules/.installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	cd clients/web && npm run --silent lint

docs: setup site/node_modules/.installed
	scripts/build-docs

# The programs come first, since `setup` needs one of them. Bytecode is cached whatever the environment
# says, since the tests start hundreds of processes.
test:
	scripts/install-programs
	$(MAKE) lint site/node_modules/.installed
	.venv/bin/python -m tests.openapi.tools
	PYTHONDONTWRITEBYTECODE= .venv/bin/pytest --numprocesses auto --dist worksteal

chaos: setup
	.venv/bin/python -m tests.chaos

bench:
	scripts/install-programs
	$(MAKE) setup bench/node_modules/.installed
	bench/run
