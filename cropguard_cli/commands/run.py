"""cropguard run"""

from cropguard.augment.settings import AugmentSettings
from cropguard.augment.stage import SHEET
from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.deploy.formats import FormatName
from cropguard.deploy.predictor import Predictor
from cropguard.errors import options_spelt
from cropguard.pipeline import Chain, Outcome, SegmentSettings, run
from cropguard.runs.folder import is_main_process
from cropguard.tasks.recipe import Recipe
from cropguard_cli import console, scoring
from cropguard_cli.commands import export, predict
from cropguard_cli.recipe_options import RecipeCommand

EXAMPLE = "cropguard run\ncropguard run --config cpdm.yaml --data.root photos --augment.minutes 10"


def main(arguments: list[str]) -> None:
    command = RecipeCommand("run", "Segment, augment, fit, test and export.", EXAMPLE, arguments)
    parser = command.parser
    parser.add_switch("--resume", "Accepted as in `fit`, though `run` always carries on.")
    parser.add_class_arguments(SegmentSettings, "segment")
    parser.add_class_arguments(AugmentSettings, "augment")
    parser.add_argument("--formats", type=list[FormatName], default=list(Chain.formats), help="To export.")
    options = command.parse()
    with options_spelt("augment.", AugmentSettings):
        built = parser.instantiate(options)
    chain = Chain(built.segment, built.augment, built.formats)
    outcome = run(Recipe.from_parsed(parser, options), chain, options.output)
    if is_main_process():
        _show(outcome)


def _show(outcome: Outcome) -> None:
    console.say(outcome.synthetic)
    if outcome.test:
        scoring.show(outcome.test, "test")
    if outcome.exports:
        export.show(outcome.exports)
    manifest = Manifest.load(outcome.folder / "segment" / MANIFEST)
    row = (manifest.select("test") or manifest.rows)[0]
    if row.mask and row.path.is_file():
        model = outcome.exports[-1].path if outcome.exports else outcome.folder
        overlay = row.mask.relative_to(outcome.folder.resolve() / "segment" / "masks").with_suffix(".jpg")
        console.say(f"\nA diagnosis, of a photo labelled {row.label}:")
        console.say(f"  {predict.describe(Predictor(model).diagnose(row.path))}")
        console.say(f"Open {outcome.folder / 'segment' / 'overlays' / overlay} to see its lesions.")
    if (sheet := outcome.folder / "augment" / SHEET).exists():
        console.say(f"Open {sheet} to see what the GAN made.")
