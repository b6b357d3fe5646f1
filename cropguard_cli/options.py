"""Turning a function's signature and docstring into a command's options."""

from argparse import RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NoReturn

from jsonargparse import ArgumentParser, DefaultHelpFormatter, Namespace

from cropguard.errors import UsageError


class _Formatter(DefaultHelpFormatter, RawDescriptionHelpFormatter):
    """Keeps the lines of an example apart."""


class CommandParser(ArgumentParser):
    """A mistake gets one message, not a page of usage. A true-or-false option given alone means true."""

    def add_switch(self, name: str, help: str) -> None:
        self.add_argument(name, type=bool, default=False, help=help)

    def parse_args(self, args: Sequence[str], **options: Any) -> Namespace:  # type: ignore[override]
        words = [
            f"{word}=true" if self._is_switch(word) and following.lower() not in ("true", "false") else word
            for word, following in pairwise([*args, ""])
        ]
        return super().parse_args(words, **options)

    def _is_switch(self, word: str) -> bool:
        with suppress(KeyError):
            return word.startswith("--") and isinstance(self.get_default(word[2:]), bool)
        return False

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
