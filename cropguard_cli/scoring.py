"""What `validate` and `test` share: all but the split."""

import sys
from pathlib import Path
from typing import Any

from cropguard.data.manifest import SPLIT_NAMES, Split
from cropguard.data.modules.photos import PhotoOptions
from cropguard.data.source import Source
from cropguard.errors import UsageError
from cropguard.evaluate.report import REPORT
from cropguard.evaluate.scores import Scored, score
from cropguard.recipes import read_recipe
from cropguard.runs.folder import read_record
from cropguard.runs.model_lookup import find_model
from cropguard.tasks.recipe import add_trainer_arguments
from cropguard_cli import console
from cropguard_cli.options import command_parser


def score_command(name: str, split: Split, arguments: list[str]) -> None:
    example = f"cropguard {name}\ncropguard {name} --model runs/tomato --data.root other_farm"
    parser = command_parser(name, f"Score a classifier on its {SPLIT_NAMES[split]} photos.", example)
    parser.add_argument(
        "--ckpt_path", "--model", type=Path | None, help="A run's folder, a checkpoint or ready."
    )
    parser.add_argument("--config", "-c", help="A run's config.yaml, or a recipe whose data.root to score.")
    parser.add_switch("--print_config", "Print all settings and exit.")
    parser.add_argument("--output", type=Path | None, help="Folder. By default a new one in ./runs.")
    parser.add_switch("--json", "Print the scores as one JSON object.")
    parser.add_argument("--data.root", type=Path | None, help="Other photos than the run's own split.")
    parser.add_argument("--data.preset", type=str | None, help="Classes of those photos to keep.")
    parser.add_argument("--data.class_map", type=str | None, help="Their classes' names in the model.")
    parser.add_argument(
        "--data.batch_size", type=int, default=PhotoOptions.batch_size, help="On each device."
    )
    parser.add_argument("--data.workers", type=int | None, help="Loader processes for each device.")
    add_trainer_arguments(parser)
    options = parser.parse_args(arguments)
    if options.config and read_record(run := Path(options.config).parent):
        options.ckpt_path = options.ckpt_path or run  # its own split is in its manifest
    elif options.config:
        recipe = read_recipe(options.config).get("data") or {}
        parser.set_defaults({f"data.{key}": recipe[key] for key in vars(options.data) if key in recipe})
        options = parser.parse_args(arguments)
    if options.print_config:
        sys.stdout.write(parser.dump(options, skip_unset=False))
        return

    if options.config and not options.ckpt_path:
        options.ckpt_path = find_model()
        _refuse_another_recipes_model(options.config, options.ckpt_path)
    data = options.data
    if not data.root and any(word.startswith(("--data.preset", "--data.class_map")) for word in arguments):
        raise UsageError("--data.preset and --data.class_map describe other photos. Add --data.root.")
    scored = score(
        options.ckpt_path,
        split,
        other=data.root and Source(root=data.root, preset=data.preset, class_map=data.class_map),
        batch_size=data.batch_size,
        workers=data.workers,
        trainer=vars(parser.instantiate(options).trainer),
        output=options.output,
    )
    if options.json:
        console.say_json(scored.scores)
    else:
        show(scored, split)


def _refuse_another_recipes_model(config: str, newest: Path) -> None:
    wanted, found = read_recipe(config).get("model", {}), read_record(newest.parent)["settings"]["model"]
    if wanted.get("backbone", found["backbone"]) != found["backbone"]:
        raise UsageError(
            f"The newest classifier is a {found['backbone']}, and {config} trains a {wanted['backbone']}. "
            "Give --model the run to score."
        )


def show(scored: Scored, split: Split) -> None:
    scores = scored.scores
    names = ("precision", "recall", "f1")
    rows = [
        (name, row["photos"], *(f"{row[key]:.1%}" for key in names))
        for name, row in scores["per_class"].items()
    ]
    macro = ("Mean of the classes", "", *(f"{scores[f'macro_{key}']:.1%}" for key in names))
    console.table(("Class", "Photos", "Precision", "Recall", "F1"), [*rows, macro])
    for name, each in scores["datasets"].items():
        console.say(f"{name}: {_estimate(each)} of {each['photos']} photos.")
    console.say(f"Accuracy {_estimate(scores)} on {scores['photos']} {SPLIT_NAMES[split]} photos.")
    right = f", and is right on {scores['answered']['accuracy']:.1%} of those" if scores["answered"] else ""
    console.say(f"It answers {scores['statuses']['ok']:.0%} of them{right}. See {scored.folder / REPORT}")


def _estimate(scores: dict[str, Any]) -> str:
    return "{:.1%} (95% interval {:.1%} to {:.1%})".format(scores["accuracy"], *scores["interval"])
