"""A trained GAN's averaged generators, from its checkpoint."""

from pathlib import Path

from cropguard.augment.full_resolution import Painter
from cropguard.augment.single_generator_sampling import Maker
from cropguard.errors import CropGuardError
from cropguard.nn.cpu.speed import tune
from cropguard.runs.checkpoints import KEY, read_checkpoint, weights_under
from cropguard.runs.model_lookup import LAST
from cropguard.tasks.gan.base import ONE_GENERATOR, Gan, GanSpec
from cropguard.tasks.gan.generation import single_generator


def load_gan(model: Path) -> Painter | Maker:
    """From an augment run's folder, or its checkpoint."""
    path = Path(model, LAST) if Path(model).is_dir() else Path(model)
    checkpoint = read_checkpoint(path, Gan.kind)
    try:
        design = GanSpec(**checkpoint[KEY]["spec"])
        if design.gan in ONE_GENERATOR:
            generators = {"averaged": single_generator(design)}
        else:
            generators = {f"{side}.averaged": design.generator(backwards=side == "a") for side in "ab"}
        for name, generator in generators.items():
            tune(generator).eval().load_state_dict(weights_under(checkpoint, name))
    except (KeyError, TypeError, RuntimeError) as error:
        raise CropGuardError(f"{path} is damaged: its weights do not fit its settings.") from error
    return (Maker if design.gan in ONE_GENERATOR else Painter)(design, *generators.values())
