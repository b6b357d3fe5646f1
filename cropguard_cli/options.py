"""Turning a function's signature and docstring into a command's options."""

from argparse import RawDescriptionHelpFormatter
from collections.abc import Callable
from inspect import signature
from typing import Any, NoReturn

from jsonargparse import ArgumentParser, DefaultHelpFormatter, Namespace

from cropguard.errors import UsageError


class _Formatter(DefaultHelpFormatter, RawDescriptionHelpFormatter):
    """Keeps the lines of an example apart."""


class CommandParser(ArgumentParser):
    """A mistake gets one message, not a page of usage."""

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


def parse_for(function: Callable[..., Any], parser: CommandParser, arguments: list[str]) -> Namespace:
    """Parameters that default to False are flags."""
    flags = {f"--{key}" for key, value in signature(function).parameters.items() if value.default is False}
    return parser.instantiate(
        parser.parse_args([f"{word}=true" if word in flags else word for word in arguments])
    )


def call_with_options(function: Callable[..., Any], arguments: list[str], *, name: str, example: str) -> Any:
    """Call `function` as `cropguard NAME`."""
    return function(**parse_for(function, function_parser(function, name=name, example=example), arguments))
