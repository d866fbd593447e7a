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

.venv/.cluster: .venv/.installed
	$(INSTALL) -e '.[postgres,spark]'
	touch $@

.venv/.peers: .venv/.installed
	$(INSTALL) --group peers
	touch $@

.venv/.orchestrators: .venv/.installed infra/orchestrators.txt
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/orchestrators
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/orchestrators -r infra/orchestrators.txt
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

test-cluster: .venv/.cluster
	$(BIN)/pytest -m cluster

soak: install
	$(BIN)/pytest -m soak

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A forced BLAS kernel would slow down whichever side leans on BLAS most.
bench: .venv/.peers .venv/.orchestrators
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

docs: install
	$(BIN)/python -m docs.node_reference > docs/nodes.md

pins: install
	$(BIN)/uv pip compile pyproject.toml --group dev --extra postgres --extra spark --group peers --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o infra/requirements.txt
	$(BIN)/uv pip compile --group orchestrators --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o infra/orchestrators.txt
