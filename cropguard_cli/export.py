"""cropguard export"""

from cropguard.deploy.export import Export, export
from cropguard_cli import console
from cropguard_cli.options import call_with_options

EXAMPLE = "cropguard export --format torchscript\ncropguard export --model runs/tomato --output tomato.onnx"


def main(arguments: list[str]) -> None:
    show(call_with_options(export, arguments, name="export", example=EXAMPLE))


def show(result: Export) -> None:
    checked_on = (
        f"{result.photos} of its photos" if result.photos else "test patterns (its photos are absent)"
    )
    console.say(
        f"Wrote {result.path} ({result.path.stat().st_size / 1e6:.1f} MB). On {checked_on}, its probabilities "
        f"are within {result.largest_difference:.0e} of the checkpoint's."
    )
