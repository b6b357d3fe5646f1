"""The options that `fit` and `run` share: a recipe, and overrides of it."""

import argparse
import sys
from pathlib import Path
from typing import Any

from jsonargparse import Namespace

from cropguard.errors import UsageError
from cropguard.recipes import DEFAULT, read_recipe
from cropguard.tasks.recipe import DEFAULT_TASK, add_recipe_arguments
from cropguard_cli.options import command_parser

_CHAIN_KEYS = {"segment", "augment", "formats"}


class RecipeCommand:
    """Options override the recipe wherever they stand on the command line."""

    def __init__(self, name: str, description: str, example: str, arguments: list[str]) -> None:
        first_look = argparse.ArgumentParser(prog=f"cropguard {name}", add_help=False, allow_abbrev=False)
        first_look.add_argument("--config", "-c", action="append")
        first_look.add_argument("--print_config", action="store_true")
        self._early, self._arguments = first_look.parse_known_args(arguments)
        self._recipes: list[dict[str, Any]] = [read_recipe(name) for name in self._early.config or [DEFAULT]]
        for recipe in self._recipes:
            meant = "compare" if "rows" in recipe else "run" if recipe.keys() & _CHAIN_KEYS else name
            if meant != name:
                raise UsageError(f"That --config is for `cropguard {meant}`, not `{name}`.")

        self.parser = command_parser(name, description, example)
        self.parser.add_argument(
            "--config", "-c", help="A YAML file, or a packaged recipe such as cpdm.yaml."
        )
        self.parser.add_switch("--print_config", "Print all settings and exit.")
        self.parser.add_argument("--output", type=Path | None, help="Folder. By default a new one in ./runs.")
        add_recipe_arguments(self.parser, self._recipes[0].get("task", DEFAULT_TASK))

    def parse(self) -> Namespace:
        parsed = None
        for recipe in self._recipes:
            parsed = self.parser.parse_object(recipe, namespace=parsed)
        parsed = self.parser.parse_args(self._arguments, namespace=parsed)
        if self._early.print_config:
            for key in ("config", "print_config", "output", "resume", "ckpt_path"):
                parsed.pop(key, None)
            sys.stdout.write(self.parser.dump(parsed, skip_unset=False))
            raise SystemExit(0)
        return parsed
