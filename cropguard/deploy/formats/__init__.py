"""The export formats. Each is a module here with `write` and `Runtime`, imported only when it is used."""

import zipfile
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal, NamedTuple

from cropguard.deploy.runtimes import METADATA, Runtime

FormatName = Literal["onnx", "torchscript", "pt2"]


class Format(NamedTuple):
    suffix: str
    member: str | None  # what only this format's zip archives hold; None if it is no archive


FORMATS: dict[FormatName, Format] = {
    "onnx": Format(".onnx", None),
    "pt2": Format(".pt2", "archive_format"),  # before TorchScript, whose member it has too
    "torchscript": Format(".pt", f"extra/{METADATA}"),
}


def module_of(name: FormatName) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def open_runtime(path: Path) -> Runtime:
    """For an export or a checkpoint, by what the file is, whatever its name."""
    members: set[str | None] = {None}
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            members = {member.partition("/")[2] for member in archive.namelist()}
    for name, format in FORMATS.items():
        if format.member in members:
            runtime: Runtime = module_of(name).Runtime(path)
            return runtime
    from cropguard.deploy.checkpoint_runtime import CheckpointRuntime

    return CheckpointRuntime(path)
