PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: replicate test lab lint benchmark gpu notebooks reference

replicate: $(READY)  ## All 72 simulations at laptop size, into outputs/laptop
	$(BIN)/stimeq run params/laptop.yml

test: $(READY)  ## pytest, and nbval on every notebook. One thread each, or the two processes fight for the cores
	OMP_NUM_THREADS=1 $(BIN)/pytest --nbval --nbval-current-env --numprocesses 2 --dist loadscope

lab: $(READY)  ## JupyterLab, on the start page
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks/00_start.ipynb

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

benchmark: $(READY)  ## Our speed beside plain PyTorch, on the CPU
	$(BIN)/python -m tests.benchmarks

gpu: $(READY)  ## Check the CUDA path, then benchmark it
	$(BIN)/pytest tests/agents/test_stacking.py
	$(BIN)/python -m tests.benchmarks --device cuda

notebooks: $(READY)  ## Execute the notebooks in place, after a change that alters their outputs
	$(BIN)/jupyter nbconvert --execute --inplace --ExecutePreprocessor.store_widget_state=False \
		--ExecutePreprocessor.record_timing=False notebooks/*.ipynb notebooks/templates/*.ipynb
	$(BIN)/python docs/figures/export.py

reference: $(READY)  ## Make outputs/$(NAME) a reference result, without its runs
	@test -f "outputs/$(NAME)/summary.html" || { echo "Name a finished batch: make reference NAME=laptop"; exit 2; }
	rm -rf "outputs/reference/$(NAME)"
	mkdir -p "outputs/reference/$(NAME)"
	cd "outputs/$(NAME)" && for file in *.json *.csv *.parquet $(if $(filter laptop,$(NAME)),summary.* figures); \
		do test ! -e "$$file" || cp -R "$$file" "../reference/$(NAME)"; done

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "stimeq needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
