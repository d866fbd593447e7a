PYTHON ?= python3
BIN := .venv/bin
# uv installs in seconds what pip takes minutes for. Every version comes from infra/requirements.txt.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c infra/requirements.txt

NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm --silent --prefix frontend
TYPES := frontend/src/api/schema.ts
APP := backend/yieldminer/server/web/index.html

.PHONY: install demo test e2e test-cluster soak lint bench docs types pins

install: $(APP)

# Installing builds the app. This builds it again after a change.
$(APP): .venv/.installed $(shell find frontend -name node_modules -prune -o -type f ! -name '*.tsbuildinfo' -print)
	$(NPM) install --no-save
	$(NPM) run build

.venv/.installed: pyproject.toml infra/requirements.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(INSTALL) -e . --group dev
	touch $@

.venv/.cluster: .venv/.installed
	$(INSTALL) -e '.[cluster,postgres,spark]'
	touch $@

.venv/.peers: .venv/.installed
	$(INSTALL) --group peers
	touch $@

.venv/.orchestrators: .venv/.installed infra/orchestrators.txt
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/orchestrators
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/orchestrators -r infra/orchestrators.txt
	touch $@

demo: install
	$(BIN)/yieldminer demo

test: install
	$(NPM) test
	$(BIN)/pytest

e2e: install
	$(BIN)/pytest -m e2e

test-cluster: install .venv/.cluster
	$(BIN)/pytest -m cluster

soak: install .venv/.cluster
	$(BIN)/pytest -m soak

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint
	$(NPM) run print-types | cmp --quiet - $(TYPES) || { echo "$(TYPES) is stale: run make types"; false; }

# A forced BLAS kernel would slow down whichever side leans on BLAS most.
bench: install .venv/.cluster .venv/.peers .venv/.orchestrators
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

docs: install
	$(BIN)/python -m docs.node_reference > docs/nodes.md

types: install
	$(NPM) run types

pins: install
	$(BIN)/uv pip compile pyproject.toml --group dev --all-extras --group peers --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o infra/requirements.txt
	$(BIN)/uv pip compile --group orchestrators --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o infra/orchestrators.txt
