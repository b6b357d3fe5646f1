"""What moved lesions gain on a farm of which training has only healthy leaves. A rerun skips what is done.

    python examples/benchmarks/augmentation/new_farm.py orchard $DATA WORK
    python examples/benchmarks/augmentation/new_farm.py maize $DATA WORK --farm CCMT_MAIZE
    python examples/benchmarks/augmentation/new_farm.py cucumber $DATA WORK

A seed sets the images and the classifier; the photos and their split stay. One GAN is trained, for
--minutes, and sampled with each seed. For the orchard, --farm may give other class folders to score on.
"""

import argparse
import random
import shutil
from pathlib import Path

import numpy as np
import torch

from cropguard.augment.screening import Judge
from cropguard.augment.stage import augment
from cropguard.data.content import contents_of
from cropguard.data.manifest import MANIFEST, Manifest, Row, by_class, fair_sample
from cropguard.data.source import Source
from cropguard.evaluate.compare.statistics import accuracy, paired_difference
from cropguard.evaluate.synthetic import recognition, verdict
from cropguard.pipeline import MOST_RECOGNISED
from cropguard.runs.checkpoints import load_classifier
from cropguard.runs.model_lookup import find_model
from cropguard.tasks.classifier.features import describe
from cropguard.tasks.fitting import fit
from cropguard.tasks.recipe import load_recipe

LAB_PHOTOS, HOSTS, SCORED = 25, 50, 100  # of a class
OWN_PHOTOS = 600
CLASSIFIERS = {
    "dino": ("field.yaml", {"model.backbone_args": {"encoder": "vit_small_patch14_dinov2.lvd142m"}}),
    "default": ("default.yaml", {}),
}
# Each class's folder in PlantVillage, in PlantDoc and on the farm.
CLASSES = {
    "orchard": {
        "Apple black rot": ("Apple___Black_rot", None, "Apple black rot"),
        "Apple cedar rust": ("Apple___Cedar_apple_rust", "Apple rust leaf", "Apple cedar rust"),
        "Apple healthy": ("Apple___healthy", "Apple leaf", "Apple healthy"),
        "Apple scab": ("Apple___Apple_scab", "Apple Scab Leaf", "Apple scab"),
    },
    "maize": {
        "Maize healthy": ("Corn_(maize)___healthy", None, "healthy"),
        "Maize leaf blight": ("Corn_(maize)___Northern_Leaf_Blight", "Corn leaf blight", "leaf blight"),
        "Maize leaf spot": ("*Cercospora_leaf_spot Gray_leaf_spot", "Corn Gray leaf spot", "leaf spot"),
    },
}


def copied(photos, folder):
    folder.mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copyfile(photo, folder / photo.name)) for photo in photos]


def ccmt_split(folder):
    return Source(folder, val=0, test=0.6, earlier_split="none").manifest()


def ccmt_photos(farm, classes, folder):
    """The hosts, and the photos to score. Copies and likely shots of one leaf are on one side only."""
    for label, (*_, name) in classes.items():
        copied(sorted((farm / name).iterdir()), folder / label)
    rows = ccmt_split(folder)
    hosts = by_class(rows.select("train"))["Maize healthy"]
    draw = random.Random(0).sample
    scored = [row for part in by_class(rows.select("test")).values() for row in draw(part, SCORED)]
    return [row.path for row in draw(hosts, HOSTS)], scored


def prepare(crop, data, farm, work):
    """Writes the manifests of the photos to learn from, and to score."""
    if crop == "cucumber":
        rows = Source(data / "cucumber", earlier_split="none").manifest()
        Manifest(rows.select("test")).save(work / "scored.csv")
        return rows.save(work / "real" / MANIFEST)
    classes, draw = CLASSES[crop], random.Random(0).sample
    for label, (lab, web, _) in classes.items():
        copied(draw(sorted(data.glob(f"plantvillage/{lab}/*")), LAB_PHOTOS), work / "lab" / label)
        if web:
            copied(sorted(data.glob(f"plantdoc/*/{web}/*")), work / "web" / label)
    if crop == "maize":
        hosts, scored = ccmt_photos(farm, classes, work / "ccmt")
    else:
        hosts, photos = data.glob("orchard/pool/*healthy/*"), (farm or data / "orchard/test").glob("*/*")
        scored = [Row(path, path.parent.name, it, "test") for path, it in contents_of(sorted(photos)).items()]
    copied(hosts, work / "farm" / next(label for label in classes if "healthy" in label))
    Manifest(scored).save(work / "scored.csv")
    source = Source(work / "web", also=(work / "lab", work / "farm"), test=0, earlier_split="none")
    return source.manifest().save(work / "real" / MANIFEST)


def farms_own(work):
    """What images can hardly beat: real, labelled photos of the farm, other than those scored."""
    if not (stored := work / "own" / MANIFEST).exists():
        rows = ccmt_split(work / "ccmt").select("train")
        scored = {row.content for row in Manifest.load(work / "scored.csv")}
        assert not scored & {row.content for row in rows}
        Manifest(fair_sample(rows, OWN_PHOTOS)).save(stored)
    return stored.parent


def images(gan, seed, minutes, work):
    real, name = Source(work / "real"), gan if gan == "none" else f"{gan}-{minutes:g}min"
    settings = {} if gan == "none" else {"model": work / f"{name}-0"} if seed else {"minutes": minutes}
    return augment(real, gan=gan, seed=seed, output=work / f"{name}-{seed}", resume=True, **settings).folder


@torch.no_grad()
def probabilities(run, paths):
    """As `test` would give them, but a frozen transformer's tokens come from the cache."""
    graph, _ = load_classifier(find_model(run))
    return graph.head(describe(graph, paths, "Scoring")).softmax(1).numpy()


def hits(run, rows, name="hits"):
    if not (stored := run / f"{name}.npy").exists():
        classes, answers = Manifest.load(run / MANIFEST).classes, probabilities(run, [it.path for it in rows])
        np.save(stored, [classes[n] == row.label for n, row in zip(answers.argmax(1), rows, strict=True)])
    return np.load(stored).astype(float)


def gate(plain, rival):
    """What `run` would decide; and how the same images would fare with their labels shuffled."""
    manifest = Manifest.load(rival / MANIFEST)
    val, made = (
        manifest.select("val"),
        fair_sample([row for row in manifest if row.is_moved], MOST_RECOGNISED),
    )
    facts = {"photos": len(val), "groups": [row.group for row in val]}
    scores = [
        facts | {"is_right": (it := hits(run, val, "val")), "accuracy": it.mean()} for run in (plain, rival)
    ]
    both = np.split(probabilities(plain, [it.path for it in made] + [it.source for it in made]), 2)
    labels = [row.label for row in made]
    orders = labels, random.Random(0).sample(labels, len(labels))
    right, wrong = (recognition(*both, order, manifest.classes) for order in orders)
    return f"{verdict(*scores, right)[1]} Shuffled: {wrong}"


def trained(root, classifier, seed):
    name, changes = CLASSIFIERS[classifier]
    recipe = load_recipe(name, changes | {"data.root": str(root), "seed_everything": seed})
    return fit(recipe, root.with_name(f"{root.name}-{classifier}-{seed}"), resume=True)


def kid(folder, judge):
    """To the scored photos of each disease, on average."""
    made = by_class(
        row for row in Manifest.load(folder / MANIFEST) if row.is_moved and row.label in judge.real
    )
    features = {label: describe(judge.graph, [it.path for it in rows], "KID") for label, rows in made.items()}
    return np.mean([judge.distance(it, label) for label, it in features.items() if "healthy" not in label])


def shown(estimate):
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.1f} to {100 * estimate.high:.1f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("crop", choices=[*CLASSES, "cucumber"])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--farm", type=Path)
    parser.add_argument("--gans", nargs="*", default=["none", "iar"])
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--classifier", choices=CLASSIFIERS, default="default")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    work, seeds = options.work.resolve(), range(options.seeds)
    if not (work / "real" / MANIFEST).exists():
        prepare(options.crop, options.data.resolve(), options.farm and options.farm.resolve(), work)
    scored, judge, found = Manifest.load(work / "scored.csv").rows, Judge(pretrained=True), {}
    groups = [row.group for row in scored]
    judge.fit(by_class(scored), torch.device("cpu"))
    for gan in ["real", *options.gans]:
        roots = [work / gan if gan == "real" else images(gan, seed, options.minutes, work) for seed in seeds]
        runs = [trained(root, options.classifier, seed) for seed, root in enumerate(roots)]
        right = np.stack([hits(run, scored) for run in runs])
        print(f"{gan}: {shown(accuracy(right, groups))}; by seed {np.round(100 * right.mean(1), 1)}")
        for name, other in found.items():
            print(f"  gain over {name}: {shown(paired_difference(right, other, groups)[0])}")
        for label in judge.real:
            print(f"  recall of {label}: {right[:, [row.label == label for row in scored]].mean():.0%}")
        if found:
            for seed, run in enumerate(runs):
                print(f"  {gate(trained(work / 'real', options.classifier, seed), run)}")
            print(f"  KID by seed: {np.round([kid(root, judge) for root in roots], 3)}", flush=True)
        found[gan] = right
    if options.crop == "maize":
        right = hits(trained(farms_own(work), options.classifier, 0), scored)[None]
        print(f"trained on the farm's own labelled photos: {shown(accuracy(right, groups))}")


if __name__ == "__main__":
    main()
