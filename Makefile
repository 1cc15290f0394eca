# Every target sets up what it needs. Only Python 3.11 or later, git and make must be there already,
# and for the integration tests micromamba, or conda with `MAMBA=conda`.
PYTHON ?= python3
MAMBA ?= micromamba
BIN := .venv/bin
TOOLS := .tools
INSTALLED := .venv/.installed

.PHONY: demo test lint test-integration bench lock
.DELETE_ON_ERROR:

demo: $(INSTALLED)
	@for run in defect lapse flaky; do \
		printf '\n$$ skillmend reflect examples/runs/%s.jsonl --skills examples/skills --outcome failure\n\n' $$run; \
		$(BIN)/skillmend reflect examples/runs/$$run.jsonl --skills examples/skills --outcome failure || exit; \
	done

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-integration: $(INSTALLED) $(TOOLS)/python/.installed $(TOOLS)/emulate/.installed
	$(BIN)/pytest -q -n auto -m integration tests/integration

bench: $(INSTALLED)
	$(BIN)/python -m bench

# Keeps the pinned versions where it can; `make lock UPGRADE=--upgrade` takes the newest.
COMPILE = $(TOOLS)/python/bin/uv pip compile --quiet --universal --python-version 3.11 \
	--generate-hashes --no-header --no-annotate -c requirements/platforms.in
lock: | $(TOOLS)/python/.installed
	$(COMPILE) $(UPGRADE) pyproject.toml --all-extras --group dev -o requirements/dev.txt
	$(COMPILE) $(UPGRADE) --group tools -o requirements/tools.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/action.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt --extra anthropic -o requirements/anthropic.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt --extra openai -o requirements/openai.txt

# $(call environment,FOLDER,LOCK)
# The lock is complete. Left to resolve, an older pip takes `name[extra]` for unpinned once a newer one is out.
define environment
@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: name one with make PYTHON=...")'
test -x $(1)/bin/pip || $(PYTHON) -m venv $(1)
$(1)/bin/python -m pip install --quiet --require-hashes --no-deps -r $(2)
endef

$(INSTALLED): requirements/dev.txt pyproject.toml
	$(call environment,.venv,$<)
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m pip check
	@touch $@

$(TOOLS)/python/.installed: requirements/tools.txt
	$(call environment,$(@D),$<)
	@touch $@

$(TOOLS)/conda/.installed: tests/integration/conda.txt
	@command -v $(MAMBA) >/dev/null || { echo "$(MAMBA) is missing. Install micromamba, or set MAMBA=conda."; exit 2; }
	$(MAMBA) create --quiet --yes --prefix $(abspath $(@D)) --override-channels --channel conda-forge --file $<
	@touch $@

# A registry's `latest` may be an unrelated package of the same name, hence the exact version.
$(TOOLS)/emulate/.installed: $(TOOLS)/conda/.installed
	PATH="$(abspath $(TOOLS))/conda/bin:$$PATH" npm install --silent --ignore-scripts --prefix $(@D) emulate@0.12.2
	@touch $@
