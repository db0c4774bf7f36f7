# Run make in the environment that has vqaudit.
.PHONY: all report tools
.NOTPARALLEL:

# Runs what is stale, renders the report to _book/, and checks it with a model.
all: tools
	vqaudit pin
	dvc repro
	quarto render
	vqaudit verify --rerun

# Renders and checks the stored results, with no torch, model or data.
report: tools
	quarto render
	vqaudit verify

tools:
	@vqaudit stage tools
