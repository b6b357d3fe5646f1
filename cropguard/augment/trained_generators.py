"""A trained GAN's averaged generators, from its checkpoint."""

from pathlib import Path

from cropguard.augment.full_resolution import Painter
from cropguard.augment.single_generator_sampling import Maker
from cropguard.errors import CropGuardError
from cropguard.nn.cpu.speed import tune
from cropguard.runs.checkpoints import KEY, read_checkpoint, weights_under
from cropguard.runs.model_lookup import LAST
from cropguard.tasks.gan.base import Gan, upgrade_averages
from cropguard.tasks.gan.design import ONE_GENERATOR, GanSpec


def gan_checkpoint(model: Path) -> Path:
    return Path(model, LAST) if Path(model).is_dir() else Path(model)


def load_gan(model: Path) -> Painter | Maker:
    """From an augment run's folder, or its checkpoint."""
    path = gan_checkpoint(model)
    checkpoint = read_checkpoint(path, Gan.kind)
    try:
        upgrade_averages(checkpoint)
        design = GanSpec.of(checkpoint[KEY]["spec"])
        names = ["generator"] if design.gan in ONE_GENERATOR else ["a.generator", "b.generator"]
        generators = {name: design.generator(backwards=name == "a.generator") for name in names}
        for name, generator in generators.items():
            tune(generator).eval().load_state_dict(weights_under(checkpoint, name))
    except (KeyError, TypeError, RuntimeError) as error:
        raise CropGuardError(f"{path} is damaged: its weights do not fit its settings.") from error
    return (Maker if design.gan in ONE_GENERATOR else Painter)(design, *generators.values())
