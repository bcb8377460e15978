# make            builds everything, and leaves the command at .venv/bin/leafsign
# make demo       signs and verifies a file on a simulated token
# make test       runs the linters and all quick tests
# docs/development.md lists the other targets.

PYTHON ?= python3
export PYTHON
BIN := .venv/bin
JOBS := $(shell getconf _NPROCESSORS_ONLN)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all binaries demo test lint format flash torture slow report dist clean

include firmware/firmware.mk host/native/native.mk host/sim/sim.mk
-include host/tests/torture/torture.mk host/tests/fuzz/fuzz.mk host/tests/peers/peers.mk
-include tools/dist.mk firmware/verifier/verifier.mk

# The packages come first, in a make of their own, since the rules above look for the compilers.
all:
	@tools/install-packages build
	@$(MAKE) --no-print-directory --silent -j$(JOBS) binaries .venv/installed

binaries: $(IMAGES) $(NATIVE) $(SIM)

.venv/installed: pyproject.toml
	@echo 'Setting up .venv'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

demo: all
	@tools/demo

test: lint
	$(BIN)/pytest -q -n $(JOBS) --dist worksteal

C_FILES = $(shell find firmware host examples -name '*.[ch]' 2>/dev/null)

lint: all
	@tools/install-packages test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@echo clang-format; $(BIN)/clang-format --dry-run --Werror $(C_FILES)
	cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability --inline-suppr \
		--std=c11 -j$(JOBS) -D__flash= -Ifirmware/core -Ifirmware/token -Ihost/native \
		firmware host/native host/sim

format: all
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(C_FILES)

BOARD ?= xplain
flash: all
	$(BIN)/leafsign flash --board $(BOARD) $(FLASH_OPTIONS)

torture: all
	$(MAKE) --no-print-directory torture-portable
	$(BIN)/pytest -q -n $(JOBS) -m slow hil-tests

slow: all
	$(BIN)/pytest -q -n $(JOBS) -m slow host/tests --ignore host/tests/test_package.py

report: all
	@tools/install-packages peers
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[report]'
	$(BIN)/python tools/report $(REPORT_OPTIONS)

clean:
	rm -rf build dist host/leafsign/_built
