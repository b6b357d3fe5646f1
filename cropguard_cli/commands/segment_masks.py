"""cropguard segment fit and segment score, for the user's own masks."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from cropguard.errors import UsageError
from cropguard.io.files import refuse_existing
from cropguard.segment.methods import Method, load_segmenter
from cropguard_cli import console

EXAMPLES = {
    "segment fit": "cropguard segment fit --data.root masked --output my-svm.npz",
    "segment score": "cropguard segment score --data.root masked --model my-svm.npz",
}


@dataclass(frozen=True)
class Masks:
    """Photos with masks.

    Args:
        root: A folder with images/ and masks/, or train/ and test/ folders with those.
        mask_values: What the masks' numbers, colours or names mean, as in 1=leaf,255/0/0=lesion.
    """

    root: Path = Path("data")
    mask_values: str | None = None


def fit(
    data: Masks = Masks(),
    output: Path = Path("lesion-svm.npz"),
    seed: int = 0,
    overwrite: bool = False,
) -> None:
    """Fit the SVM of grabcut-svm to your masks. For the network, use `cropguard fit --config segmenter.yaml`.

    Args:
        output: The .npz file to write.
        seed: Seed of the choice of pixels.
        overwrite: Replace the file if it exists.
    """
    from cropguard.segment.svm_fitting import fit_svm

    if output.suffix != ".npz":
        raise UsageError(
            f"The SVM is stored as arrays. Give --output a name that ends in .npz, not {output}."
        )
    refuse_existing(output, overwrite)
    fit_svm(data.root, seed, data.mask_values).save(output)
    console.say(f"Wrote {output}. Use it with `cropguard segment --model {output}`.")


def score(
    data: Masks = Masks(),
    method: Method | None = None,
    model: Path | None = None,
    json: bool = False,
) -> None:
    """Score a segmenter against your masks: those in test folders if there are any, else all.

    Args:
        method: By default the model's own, or else the network.
        model: A segmenter fitted to your masks, instead of the packaged one.
        json: Print one JSON object.
    """
    from cropguard.data.split.mask_files import list_pairs
    from cropguard.segment import scoring

    if model and not any(pair.split == "test" for pair in list_pairs(data.root)):
        console.messages.print(
            f"warning: {data.root} has no test folder. If {model} learnt from these, it scores too well.",
            style="yellow",
        )
    scores = scoring.score(data.root, load_segmenter(method, model), data.mask_values)
    if json:
        console.say_json({name: asdict(result) for name, result in scores.items()})
        return
    for name, result in scores.items():
        console.table(
            ("Figure", "Value", "95% interval"),
            (
                (key, f"{it.value:.3f}", f"{it.low:.3f} to {it.high:.3f}")
                for key, it in result.figures.items()
            ),
            title=f"{name or data.root}: {result.photos} photos, {result.no_leaf_found} with no leaf",
        )


ACTIONS: dict[str, Callable[..., None]] = {"fit": fit, "score": score}
