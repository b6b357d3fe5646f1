"""All terminal output. Results go to standard output; progress and messages to standard error."""

import io
import json
import logging
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from cropguard import progress
from cropguard.runs.folder import is_main_process

# Users' names stay text: no markup, no emoji codes.
results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
messages = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

SECONDS_BETWEEN_LOG_LINES = 20


class _Messages(logging.Handler):
    """Says each thing once: several stages may read the same photos and labels."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if not is_main_process() or record.getMessage() in self.said:
            return
        self.said.add(record.getMessage())
        if record.levelno >= logging.WARNING:
            messages.print(f"warning: {record.getMessage()}", style="yellow")
        else:
            messages.print(record.getMessage())


def install() -> None:
    """Show the library's messages and progress."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # its encoding may lack a name's characters
            stream.reconfigure(errors="backslashreplace")
    warnings.filterwarnings(
        "ignore", module=r"PIL\."
    )  # of large photos and damaged metadata, which do no harm
    logger = logging.getLogger("cropguard")
    logger.handlers = [_Messages()]
    logger.setLevel(logging.INFO)
    progress.set_display(_show_progress if is_main_process() else None)


def error(message: str) -> None:
    messages.print(f"error: {message}", style="red")


def say(message: str) -> None:
    if is_main_process():
        results.print(message)


def say_json(content: object) -> None:
    """One line of JSON."""
    if is_main_process():
        sys.stdout.write(json.dumps(content, default=str) + "\n")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """The first column is aligned left, the others right."""
    grid = Table(title=title and Text(title), title_justify="left", box=None, pad_edge=False)
    for index, column in enumerate(columns):
        grid.add_column(Text(column), justify="right" if index else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(Text(str(cell)) for cell in row))
    if is_main_process():
        results.print(grid, soft_wrap=False)


def _show_progress(items: Iterable[Any], description: str, total: int) -> Iterable[Any]:
    return (_draw_bar if messages.is_terminal and total > 1 else _log_lines)(items, description, total)


def _draw_bar(items: Iterable[Any], description: str, total: int) -> Iterator[Any]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    with Progress(
        *columns, TimeRemainingColumn(), console=messages, transient=True, redirect_stdout=results.is_terminal
    ) as bar:
        yield from bar.track(items, total=total, description=description)


def _log_lines(items: Iterable[Any], description: str, total: int) -> Iterator[Any]:
    started = reported = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        now = time.monotonic()
        if now - reported > SECONDS_BETWEEN_LOG_LINES and done < total:
            left = timedelta(seconds=round((now - started) / done * (total - done)))
            messages.print(f"{description}: {done}/{total}, about {left} left")
            reported = now
