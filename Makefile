PYTHON ?= python3
BIN := .venv/bin
# uv installs in seconds what pip takes minutes for. Every version comes from infra/requirements.txt.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c infra/requirements.txt

.PHONY: install demo test e2e test-cluster soak lint bench docs pins

install: .venv/.installed

.venv/.installed: pyproject.toml infra/requirements.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(INSTALL) -e . --group dev
	touch $@

.venv/.spark: .venv/.installed
	$(INSTALL) -e '.[spark]'
	touch $@

.venv/.peers: .venv/.installed
	$(INSTALL) --group peers
	touch $@

demo: install
	mkdir -p build
	$(BIN)/yieldminer simulate build/line.parquet --units 5000 --parameters 400
	$(BIN)/yieldminer analyze build/line.parquet --target grade --bad SCRAP \
		--catalogue build/line.catalogue.csv --report build/line.html

test: install
	$(BIN)/pytest

e2e: install
	$(BIN)/pytest -m e2e

test-cluster: .venv/.spark
	$(BIN)/pytest -m cluster

soak: install
	$(BIN)/pytest -m soak

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A forced BLAS kernel would slow down whichever side leans on BLAS most.
bench: .venv/.peers
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

docs: install
	$(BIN)/python -m docs.node_reference > docs/nodes.md

pins: install
	$(BIN)/uv pip compile pyproject.toml --group dev --extra spark --group peers --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o infra/requirements.txt
