"""cropguard segment. `segment fit` and `segment score` are in segment_masks."""

from pathlib import Path

from cropguard.data.source import Source
from cropguard.segment.methods import Method
from cropguard_cli import console
from cropguard_cli.commands import segment_masks
from cropguard_cli.options import call_with_options

EXAMPLES = {
    "segment": "cropguard segment --data.root photos --output segmented",
    **segment_masks.EXAMPLES,
}


def segment(
    data: Source = Source(),  # noqa: B008 (it is frozen)
    method: Method | None = None,
    model: Path | None = None,
    output: Path | None = None,
    resume: bool = False,
    json: bool = False,
) -> int:
    """Find each leaf and its lesions, and measure severity.

    Args:
        data: The photos: any folder of them, with labels or without.
        method: By default the model's own, or else the network.
        model: A segmenter fitted to your masks, instead of the packaged one.
        output: The folder to write. By default a new one under ./runs.
        resume: Carry on an interrupted run.
        json: Print one JSON object.
    """
    from cropguard.segment import stage

    result = stage.segment(data, method=method, model=model, output=output, resume=resume)
    if json:
        console.say_json({"folder": result.folder, "folders": result.by_folder(), "errors": result.errors})
    else:
        console.table(
            ("Folder", "Photos", "With a leaf", "Diseased", "Incidence %", "Mean severity %"),
            (
                [name, *("-" if cell is None else cell for cell in row.values())]
                for name, row in result.by_folder().items()
            ),
        )
        console.say(f"Masks, cut-outs, overlays and severity.csv are in {result.folder}")
    for message in result.errors.values():
        console.error(message)
    return int(bool(result.errors))


def main(arguments: list[str]) -> int | None:
    action = segment_masks.ACTIONS.get("".join(arguments[:1]))
    if action is None:
        return call_with_options(segment, arguments, name="segment", example="\n".join(EXAMPLES.values()))
    name = f"segment {arguments[0]}"
    return call_with_options(action, arguments[1:], name=name, example=EXAMPLES[name])
