"""The `vqaudit` command. Heavy libraries are imported by the commands that need them."""

import sys

import typer

from vqaudit.cli import (
    data,
    doctor,
    evaluate,
    explore,
    importing,
    overlap,
    preview,
    questions,
    run,
    sheet,
    split,
    study,
    tune,
    verify,
)
from vqaudit.errors import InputError
from vqaudit.progress import notice

app = typer.Typer(
    help="Benchmark vision-language models on medical questions, with numbers you can check.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (run.run, evaluate.score, evaluate.compare, explore.explore, tune.tune):
    app.command()(command)
app.command("import")(importing.import_answers)
for check in (doctor.doctor, verify.verify, sheet.sheet):
    app.command(rich_help_panel="Checks")(check)
for helper in (
    data.datasets,
    data.fetch,
    preview.preview,
    questions.questions,
    split.split,
    overlap.overlap,
    study.pin,
):
    app.command(rich_help_panel="Data")(helper)
app.add_typer(study.stage, name="stage", hidden=True)


def main() -> None:
    """Run a command. A fault that the user can mend is one message and exit status 2."""
    try:
        app(prog_name="vqaudit")
    except InputError as error:
        notice(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        if error.filename is None:
            raise
        notice(f"Error: {error.filename}: {error.strerror}. Check the path and its permissions.")
        sys.exit(2)
