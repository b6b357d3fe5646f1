"""cropguard compare"""

from pathlib import Path

import yaml

from cropguard.data.modules.photos import PhotoOptions
from cropguard.errors import CropGuardError, UsageError
from cropguard.evaluate.compare.comparison import compare
from cropguard.evaluate.compare.summary import Result
from cropguard.evaluate.compare.table import SECTIONS, ScoredSplit, load_table, packaged_tables
from cropguard.tasks.classifier.module import Classifier
from cropguard.tasks.recipe import DEFAULT_TASK, TASKS, add_trainer_arguments
from cropguard_cli import console
from cropguard_cli.options import SHORT_NAMES, CommandParser, command_parser

EXAMPLE = """cropguard compare --config mobilenet-optimisers.yaml --seeds '[0, 1, 2]'
cropguard compare --config my-table.yaml --data.root photos --data.folds 5 --score_on test --resume"""


def main(arguments: list[str]) -> None:
    parser = _parser()
    options = parser.parse_args(arguments, defaults=False)
    if not options.get("config"):
        raise UsageError(f"Give --config a table of your own, or one of: {', '.join(packaged_tables())}.")
    given = yaml.safe_load(parser.dump(options, skip_unset=False, skip_validation=True))
    table = load_table(
        options.config,
        {f"{name}.{key}": value for name in SECTIONS for key, value in given.get(name, {}).items()},
        score_on=options.get("score_on"),
        seeds=[options.seed_everything] if "seed_everything" in options else options.get("seeds"),
        rows=options.get("rows"),
    )
    comparison = compare(table, options.get("output"), options.get("resume", False))
    if options.get("json"):
        for result in comparison.results:
            console.say_json(result.record())
    else:
        _show(comparison.results, comparison.title)
        console.say(f"\nresults.csv and results.png are in {comparison.folder}.")
    if comparison.failed:
        raise CropGuardError(f"These rows failed: {'; '.join(comparison.failed)}. --resume tries them again.")


def _parser() -> CommandParser:
    description = (
        "Compare recipes over seeds or grouped folds. --model, --data and --trainer reach every row."
    )
    parser = command_parser("compare", description, EXAMPLE, SHORT_NAMES)
    parser.add_argument("--config", "-c", help=f"A YAML file, or one of: {', '.join(packaged_tables())}.")
    parser.add_argument("--output", type=Path, help="Folder. By default a new one in ./runs.")
    parser.add_switch("--resume", "Carry on where this command stopped.")
    parser.add_switch("--json", "Print one JSON object for each row.")
    parser.add_argument("--score_on", type=ScoredSplit, help="Choose on val, and report test once.")
    parser.add_argument("--seeds", type=list[int], help="Train each row once for each.")
    parser.add_argument("--rows", type=list[str], help="Only these rows. The first is the reference.")
    parser.add_argument("--seed_everything", "--seed", type=int, help="Stands for one of --seeds.")
    parser.add_class_arguments(Classifier, "model", skip=set(TASKS[DEFAULT_TASK][2]))
    parser.add_class_arguments(PhotoOptions, "data")
    add_trainer_arguments(parser)
    return parser


def _show(results: list[Result], title: str) -> None:
    """Two narrow tables, so that each fits 80 columns."""
    scores = ("Row", "Accuracy", "95% CI", "Gain", "p", "Macro F1", "Paper")
    shown = len(scores) if any(result.published is not None for result in results) else -1
    console.table(scores[:shown], (_scores(result)[:shown] for result in results), title)
    console.say("Gain is in points over the first row on the same photos; p is Holm-adjusted.\n")
    console.table(("Row", "Pretrained", "Parameters", "Size", "Training", "Per photo"), map(_costs, results))


def _scores(result: Result) -> tuple[str, ...]:
    return (
        result.name,
        f"{result.accuracy.value:.1%}",
        f"{100 * result.accuracy.low:.1f}-{100 * result.accuracy.high:.1f}",
        f"{100 * result.gain.value:+.1f}" if result.gain else "",
        "" if result.p is None else "<0.001" if result.p < 0.001 else f"{result.p:.3f}",
        f"{result.scores['macro_f1']:.1%}",
        "" if result.published is None else f"{result.published:g}%",
    )


def _costs(result: Result) -> tuple[str, ...]:
    return (
        result.name,
        "yes" if result.pretrained else "no",
        f"{result.parameters / 1e6:.1f} M" if result.parameters else "",
        f"{result.megabytes:.{1 if result.megabytes >= 1 else 2}f} MB",
        f"{result.training_seconds:,.0f} s",
        f"{result.milliseconds_per_photo:.1f} ms",
    )
