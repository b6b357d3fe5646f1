"""Refit cropguard/data/bursts.npz on PlantVillage. Tomato and potato are left out, to be scored on.

python examples/benchmarks/splitting/fit_bursts.py LEAF_MAP FOLDER [FOLDER ...] --field PLANTDOC/train

Each FOLDER holds class folders; where two have a class, the fuller one is used. No public field set says
which photos show one leaf, so field bursts are simulated: several views are cut from each --field photo.
"""

import argparse
import tempfile
from pathlib import Path

import cv2
import numpy as np
from leaves import mapped_classes, photos_in
from scipy.linalg import eigh
from sklearn.neural_network import MLPClassifier

from cropguard.data.datasets.sample import write_sample
from cropguard.data.photo.reading import read_photo, resize
from cropguard.data.similar.burst_features import gather
from cropguard.data.similar.bursts import WEIGHTS, embed
from cropguard.data.similar.shooting_order import FAR, places_by_name
from cropguard.data.similar.signature import read_signatures, signature_of

HELD_OUT = ("Tomato", "Potato")
DIMENSIONS = 64
DRAWS_A_CLASS = 24
FIELD_CLASSES = 10


def fit_projection(classes):
    """Discriminant analysis: the directions in which a class's leaves differ and a leaf's shots do not."""
    traits = np.concatenate([signatures["traits"] for signatures, _, _ in classes]).astype(np.float32)
    identity = np.eye(traits.shape[1], dtype=np.float32)
    weights = {"centre": traits.mean(axis=0), "spread": traits.std(axis=0) + 1e-4, "projection": identity}
    within, total, shares = 0, 0, 0
    for signatures, leaves, _ in classes:
        points, share = embed(signatures, weights), np.sqrt(len(leaves))
        names, which = np.unique(leaves, return_inverse=True)
        noise = points - np.array([points[leaves == name].mean(axis=0) for name in names])[which]
        within += share * noise.T @ noise / (len(leaves) - len(names))
        total += share * np.cov(points.T)
        shares += share
    ratios, directions = eigh(total / shares, within / shares + 0.003 * identity)
    ratios, directions = ratios[-DIMENSIONS:], directions[:, -DIMENSIONS:]
    return weights | {"projection": (directions * np.sqrt(1 - 1 / ratios)).astype(np.float32)}


def draw(leaves, places, rng):
    """A data set as a user might have it: small or large, whole or thinned, in order or not."""
    order = np.argsort(places)
    style = rng.choice(["whole", "thinned", "one shot a leaf", "some bursts"], p=[0.5, 0.2, 0.15, 0.15])
    if style == "thinned":
        order = order[rng.random(len(order)) < rng.uniform(0.3, 0.8)]
    elif style != "whole":
        _, first, which = np.unique(leaves[order], return_index=True, return_inverse=True)
        keeps = (rng.random(len(first)) < 0.3 * (style == "some bursts"))[which]
        keeps[first] = True
        order = order[keeps]
    size = min(len(order), int(np.exp(rng.uniform(np.log(12), np.log(1200)))))
    chosen = order[rng.integers(len(order) - size + 1) :][:size]
    naming = rng.choice(["camera", "renumbered", "shuffled", "none"], p=[0.35, 0.35, 0.15, 0.15])
    counted = np.arange(size, dtype=float)
    by_naming = {"camera": places[chosen], "renumbered": counted, "shuffled": rng.permutation(counted)}
    return chosen, by_naming.get(naming, rng.permutation(counted) * FAR)


def fit_scorer(classes, weights, rng):
    evidence, answers = [], []
    for signatures, leaves, places in classes:
        points = embed(signatures, weights)
        for _ in range(DRAWS_A_CLASS):
            chosen, shown = draw(leaves, places, rng)
            if len(chosen) < 8:
                continue
            pairs, rows = gather(points[chosen], signatures["polar"][chosen], shown)
            kept = rng.permutation(len(pairs))[:1200]
            evidence.append(rows[kept])
            answers.append(np.equal(*leaves[chosen][pairs[kept]].T))
    rows = np.concatenate(evidence)
    centre, spread = rows.mean(axis=0), rows.std(axis=0)
    network = MLPClassifier((32, 16), alpha=0.02, batch_size=512, learning_rate_init=3e-3, random_state=0)
    standard, same = (rows - centre) / spread, np.concatenate(answers)
    for _ in range(12):
        network.partial_fit(standard, same, classes=[False, True])
    print(f"{len(rows)} pairs, {same.mean():.0%} of one leaf, loss {network.loss_:.3f}")
    network.coefs_[0] /= spread[:, None]
    network.intercepts_[0] -= centre @ network.coefs_[0]
    layers = {"weight": network.coefs_, "bias": network.intercepts_}
    return {
        f"{name}{depth}": arrays[depth].astype(np.float32)
        for name, arrays in layers.items()
        for depth in range(3)
    }


def load(leaves):
    signatures, unreadable = read_signatures(list(leaves))
    leaves = {path: leaf for index, (path, leaf) in enumerate(leaves.items()) if index not in unreadable}
    return signatures, np.array(list(leaves.values())), places_by_name(list(leaves))


def reshoot(photo, rng):
    """Another view of a 128 px photo: moved, nearer, tilted, often turned or flipped, in other light."""
    angle = rng.normal(0, 15) + 90 * rng.integers(4) * (rng.random() < 0.5)
    view = cv2.getRotationMatrix2D((64, 64), angle, rng.uniform(1.1, 1.8))
    view += rng.normal(0, [0.08, 0.08, 0], (2, 3))
    view[:, 2] = 64 - view[:, :2] @ rng.normal(64, 9, 2)
    shot = cv2.warpAffine(photo, view, (128, 128), borderMode=cv2.BORDER_REFLECT)
    shot = shot[:, :: rng.choice([1, 1, -1])] * rng.lognormal(0, 0.13) * rng.lognormal(0, 0.02, 3)
    if rng.random() < 0.2:  # the dark corners that augmenting tools leave
        shot = cv2.warpAffine(shot, cv2.getRotationMatrix2D((64, 64), rng.uniform(-15, 15), 1), (128, 128))
    return shot.clip(0, 255).astype(np.uint8)


def simulate_field(folder, rng):
    photos = np.array([resize(read_photo(path, 128), 128, 128) for path in photos_in(folder)], np.float32)
    colours = photos.mean(axis=(1, 2), keepdims=True)
    photos *= (colours.mean(axis=0) / colours) ** 0.7  # photos from one field vary less than the web's
    leaves = np.repeat(rng.permutation(len(photos)), rng.integers(1, 7, len(photos)))
    signatures = np.concatenate([signature_of(reshoot(photos[leaf], rng)) for leaf in leaves])
    return signatures, leaves, np.arange(len(leaves), dtype=float)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("leaf_map", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--field", type=Path, required=True, help="class folders of field photos")
    options = parser.parse_args()
    found = [item for root in options.folders for item in mapped_classes(root, options.leaf_map).items()]
    fullest = dict(sorted(found, key=lambda item: (len(item[1]), item[0])))
    classes = [load(leaves) for name, leaves in fullest.items() if not name.startswith(HELD_OUT)]
    print(f"{len(classes)} classes, {sum(len(leaves) for _, leaves, _ in classes)} photos")
    rng = np.random.default_rng(0)
    fields = sorted(options.field.iterdir(), key=lambda folder: (-len(photos_in(folder)), folder))
    classes += [simulate_field(folder, rng) for folder in fields[:FIELD_CLASSES]]
    weights = fit_projection(classes)
    with tempfile.TemporaryDirectory() as folder:  # leaves that look alike and are all different
        write_sample(Path(folder) / "data", per_class=60, size=96, seed=1234)
        drawn = sorted({path.parent for path in Path(folder).rglob("*.jpg")})
        classes += [load({path: path.name for path in sorted(label.glob("*.jpg"))}) for label in drawn]
    np.savez(WEIGHTS, **weights, **fit_scorer(classes, weights, rng))


if __name__ == "__main__":
    main()
