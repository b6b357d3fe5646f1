"""cropguard fit"""

from pathlib import Path

from cropguard.tasks.fitting import fit
from cropguard.tasks.recipe import Recipe
from cropguard_cli import console
from cropguard_cli.recipe_options import RecipeCommand

EXAMPLE = "cropguard fit\ncropguard fit --config cpdm.yaml --data.root photos --trainer.max_epochs 5"


def main(arguments: list[str]) -> None:
    command = RecipeCommand("fit", "Train a model.", EXAMPLE, arguments)
    command.parser.add_switch("--resume", "Carry on where this command stopped.")
    command.parser.add_argument(
        "--ckpt_path", type=Path | None, help="Train on from this run, in a new folder."
    )
    options = command.parse()
    folder = fit(
        Recipe.from_parsed(command.parser, options), options.output, options.resume, options.ckpt_path
    )
    console.say(f"The model is in {folder}.")
