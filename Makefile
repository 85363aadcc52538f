PYTHON ?= python3
INPUT ?= examples/notes
OUTPUT ?= out
BIN := .venv/bin

.PHONY: run test lint weights parser

run: .venv/installed
	$(BIN)/clincoref run "$(INPUT)" "$(OUTPUT)"

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed

# The shipped weights: see docs/model-card.md.
DATA ?= ../shared/data
TEACHER ?= en_core_web_lg
MODELS := annotators/clincoref/resources/models
RAW := $(foreach name,tcga-pathology case-reports aci-bench mts-dialog primock57,$(DATA)/text/$(name).jsonl.gz)
PATIENTS := $(DATA)/clinical/patients-train.jsonl data/written-patients.jsonl
LABELLED := $(DATA)/clinical/train.jsonl $(PATIENTS) data/written-notes.jsonl build/labelled.jsonl
HOLD_OUT := --hold-out $(DATA)/clinical/dev.jsonl $(DATA)/clinical/transfer-dev.jsonl

parser: .venv/installed
	$(BIN)/python -m clincoref.training.parser $(RAW) $(MODELS)/parser --teacher $(TEACHER) $(HOLD_OUT)

weights: .venv/installed
	$(BIN)/python data/join_labels.py $(DATA)/text build/labelled.jsonl
	$(BIN)/clincoref train $(LABELLED) $(MODELS)/default --text $(RAW) $(HOLD_OUT) --threshold 0.3 --people patterns
	$(BIN)/clincoref train $(DATA)/clinical/train.jsonl $(MODELS)/paper --pipeline paper --words $(MODELS)/default $(HOLD_OUT)
	$(BIN)/python -m clincoref.training.patients $(PATIENTS) $(MODELS)/patients
