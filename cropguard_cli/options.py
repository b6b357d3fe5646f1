"""Turning a function's signature and docstring into a command's options."""

import json
import re
from argparse import RawDescriptionHelpFormatter
from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from jsonargparse import ArgumentParser, DefaultHelpFormatter, Namespace

from cropguard.errors import UsageError

LIGHTNING = "--trainer."
# A command that has one of these takes the others for it.
SYNONYMS = (
    ("--model", "--ckpt_path"),
    ("--seed", "--seed_everything"),
    ("--format", "--formats"),
    ("--advice", "--app.advice"),
    ("--batch_size", "--data.batch_size"),
    ("--size", "--data.image_size"),
    ("--learning_rate", "--model.learning_rate"),
    ("--pretrained", "--model.pretrained"),
)


class _Formatter(DefaultHelpFormatter, RawDescriptionHelpFormatter):
    """Keeps the lines of an example apart."""


class CommandParser(ArgumentParser):
    """A mistake gets one message, not a page of usage. Options are taken as people type them."""

    _switches: Collection[str] = ()

    def add_switch(self, name: str, help: str, default: bool | None = False) -> None:
        self.add_argument(name, type=bool | None if default is None else bool, default=default, help=help)
        self._switches = {*self._switches, name}

    def parse_args(self, args: Sequence[str], **options: Any) -> Namespace:  # type: ignore[override]
        words, typed = [], deque(args)
        while typed:
            word = typed.popleft()
            name, equals, value = word.partition("=")
            if (name := self._own_spelling(name)) not in self._option_string_actions:
                words.append(word)
            elif equals or self._takes(name, typed[0] if typed else "--"):
                words.append(f"{name}={self._listed(name, value if equals else typed.popleft())}")
            else:
                words.append(f"{name}=true" if self._is_switch(name) else name)
        return super().parse_args(words, **options)

    def _own_spelling(self, name: str) -> str:
        if f"--augment.{name[2:]}" in self._option_string_actions:
            return name  # in `run` it could be the GAN's or the classifier's
        spellings = [name, *(other for group in SYNONYMS if name in group for other in group)]
        return next((it for it in spellings if it in self._option_string_actions), name)

    def _takes(self, name: str, following: str) -> bool:
        """A switch may stand before a photo's name. Lightning's switches also take numbers and classes."""
        if self._is_switch(name) and not name.startswith(LIGHTNING):
            return following.lower() in ("true", "false", "yes", "no")
        is_option = following.startswith("--") or following in self._option_string_actions
        return not is_option and self._option_string_actions[name].nargs != 0

    def _listed(self, name: str, value: str) -> str:
        """`a` and `a,b` stand for `[a]` and `[a, b]`. PlantVillage's `Pepper,_bell` is one name."""
        is_list = f"{name}+" in self._option_string_actions or isinstance(self._default(name), tuple)
        if not is_list or name.startswith(LIGHTNING) or value.startswith("[") or value == "null":
            return value
        return json.dumps([part.strip() for part in re.split(",(?!_)", value)], ensure_ascii=False)

    def _is_switch(self, name: str) -> bool:
        return name in self._switches or isinstance(self._default(name), bool)

    def _default(self, name: str) -> object:
        with suppress(KeyError):
            return self.get_default(name[2:])
        return None

    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        raise UsageError(f"{message}\nSee `{self.prog} --help`.")


def command_parser(name: str, description: str, example: str) -> CommandParser:
    lines = "\n".join(f"  {line}" for line in example.splitlines())
    return CommandParser(
        prog=f"cropguard {name}",
        usage="%(prog)s [OPTIONS]",
        description=description,
        epilog=f"example:\n{lines}",
        formatter_class=_Formatter,
    )


def function_parser(function: Callable[..., Any], *, name: str, example: str) -> CommandParser:
    """Parameters with no default are positional. A dataclass gives dotted options such as `--data.root`."""
    parser = command_parser(name, (function.__doc__ or "").split("\n")[0], example)
    parser.usage = None
    parser.add_function_arguments(function, as_positional=True, as_group=False)
    return parser


def call_with_options(function: Callable[..., Any], arguments: list[str], *, name: str, example: str) -> Any:
    """Call `function` as `cropguard NAME`."""
    parser = function_parser(function, name=name, example=example)
    return function(**parser.instantiate(parser.parse_args(arguments)))
