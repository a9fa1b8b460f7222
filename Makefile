PG_CONFIG ?= pg_config
DIALECT ?= redshift
SCALE ?= 1
RUNS ?= 7
WORKERS ?= 2
DURATION ?= 600
MAJORS ?= 15 16 17 18
FILE ?= examples/orders

# The scripts read these from the environment, where spaces, quotes and dollar signs need no escaping.
override FILE := $(value FILE)
export PG_CONFIG DESTDIR FILE DIALECT FORCE

VENV := target/venv/bin

.PHONY: help build demo shell install package wheel release-sql test test-full golden lint fuzz bench
# Targets may install packages, and apt runs one at a time.
.NOTPARALLEL:

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile
	@echo 'PG_CONFIG=path chooses the PostgreSQL. On Debian and Ubuntu, each target installs what it lacks.'

build: ## Build the release library, and the command as target/release/schema-profile
	@scripts/deps.sh build
	@scripts/cargo.sh build --release

demo: ## Profile Parquet in a throwaway cluster, print the DDL, sync two nights and write target/profiles.html [FILE=file|folder|glob] [DIALECT=redshift]
	@scripts/deps.sh build server
	@scripts/cargo.sh build --release
	@scripts/cluster.sh -c listen_addresses= scripts/demo.sh

shell: ## Open a shell beside a throwaway cluster, with its psql and schema-profile on the PATH
	@scripts/deps.sh build server
	@scripts/cargo.sh build --release
	@scripts/cluster.sh -c listen_addresses= bash -c 'umask 022; PATH=$$CLUSTER_BIN:$$PATH exec bash'

install: build ## Install the release build into the PostgreSQL that PG_CONFIG names [DESTDIR=folder]
	@scripts/install.sh

package: build wheel ## Write a .deb, a tarball and the command's wheel to target/package
	@scripts/package.sh

wheel: ## Write only the wheel, which needs no PostgreSQL
	@scripts/deps.sh rust maturin
	@scripts/wheel.sh

release-sql: ## Record this version's install script in sql/releases [FORCE=1]
	@scripts/release_sql.sh

test: ## Run the Rust tests, then the SQL tests in a throwaway cluster for each worker [WORKERS=2] [PYTEST_ARGS='-k name']
	@scripts/deps.sh build server python jdbc browser
	@scripts/cargo.sh build --release
	scripts/cargo.sh test --release --workspace
	$(VENV)/pytest -n $(WORKERS) --dist loadfile -m 'not packaging and not server_engine' $(PYTEST_ARGS)

test-full: test ## Also test the packages and the engines that need a server, and run the SQL tests on the other PostgreSQL versions [MAJORS='17 18']
	$(VENV)/pytest -n $(WORKERS) --dist loadfile -m 'packaging or server_engine'
	WORKERS=$(WORKERS) scripts/test_majors.sh $(MAJORS)

golden: ## Rewrite pgrx-tests/render/golden and the tables in docs/dialects.md from what is rendered now
	@scripts/deps.sh build server python
	@scripts/cargo.sh build --release
	UPDATE_GOLDEN=1 $(VENV)/pytest pgrx-tests/render/test_golden.py

lint: ## Check formatting, lints and types
	@scripts/deps.sh build python linters
	scripts/cargo.sh fmt --all --check
	scripts/cargo.sh clippy --workspace --all-targets -- -D warnings
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy

fuzz: ## Fuzz the parsers [ONLY=name] [DURATION=600]
	@scripts/deps.sh build
	@scripts/fuzz.sh $(DURATION) $(ONLY)

bench: ## Time the extension beside DuckDB, ClickHouse and Polars [ONLY=name] [SCALE=1] [RUNS=7]
	@scripts/deps.sh build server python jdbc
	@scripts/cargo.sh build --release --workspace --lib --bins --examples
	@PYTHONPATH=pgrx-tests $(VENV)/python -m bench --scale $(SCALE) --runs $(RUNS) $(ONLY)
