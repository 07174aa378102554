PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),.venv/Scripts,.venv/bin)
READY := .venv/.installed

.PHONY: book test lab

book: $(READY)
	$(BIN)/solutions build

test: $(READY)
	$(BIN)/pytest

lab: $(READY)
	$(BIN)/solutions lab

$(READY): requirements.txt constraints.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a minute or two."
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	@$(BIN)/python -m compileall -q solutions_lib # As pip does, for where Python may write no bytecode.
	@touch $@
