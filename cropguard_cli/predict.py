"""cropguard predict"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

from cropguard.deploy.predictor import Diagnosis, Predictor
from cropguard.files import refuse_existing, write_csv
from cropguard_cli import console
from cropguard_cli.options import command_parser

EXAMPLE = "cropguard predict leaf.jpg\ncropguard predict survey/ --model tomato.onnx --output survey.csv"
COLUMNS = ("path", "status", "label", "confidence", "severity", "error")


def main(arguments: list[str]) -> int:
    parser = command_parser("predict", "Diagnose photos.", EXAMPLE)
    parser.usage = "%(prog)s PATH... [OPTIONS]"
    parser.add_argument("paths", nargs="+", metavar="PATH", help="Photos, or folders of them.")
    parser.add_argument("--model", help="A run's folder, a checkpoint or an export. By default the newest.")
    parser.add_argument(
        "--severity", type=bool, default=True, help="Measure it. False is several times faster."
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object a line.")
    parser.add_argument("--output", help="Write a CSV file.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the output if it exists.")
    options = parser.parse_args(arguments)
    if options.output:
        refuse_existing(Path(options.output), options.overwrite)

    failed: list[Diagnosis] = []
    diagnoses = Predictor(options.model, severity=options.severity).diagnose_all(options.paths)
    shown = _show(diagnoses, options, failed)
    if options.output:
        write_csv(Path(options.output), COLUMNS, (diagnosis.as_dict() for diagnosis in shown))
        console.messages.print(f"Wrote {options.output}.")
    else:
        for _ in shown:
            pass
    return 1 if failed else 0


def _show(
    diagnoses: Iterable[Diagnosis], options: argparse.Namespace, failed: list[Diagnosis]
) -> Iterator[Diagnosis]:
    for diagnosis in diagnoses:
        if diagnosis.error:
            failed.append(diagnosis)
            console.error(diagnosis.error)
        if options.json:
            console.say_json(diagnosis.as_dict())
        elif not diagnosis.error and not options.output:
            console.say(describe(diagnosis))
        yield diagnosis


def describe(diagnosis: Diagnosis) -> str:
    severity = "" if diagnosis.severity is None else f"; lesions cover {diagnosis.severity:.1f}% of the leaf"
    return f"{diagnosis.path}: {diagnosis.label} ({diagnosis.confidence:.0%} confident){severity}"
