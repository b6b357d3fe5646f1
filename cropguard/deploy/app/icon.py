"""The app's icon: a leaf with two spots."""

import numpy as np
from PIL import Image, ImageDraw

GREEN = "#14532d"


def draw_icon(side: int) -> Image.Image:
    """It keeps to the middle, which Android's masks leave whole."""
    icon = Image.new("RGB", (1000, 1000), GREEN)
    draw = ImageDraw.Draw(icon)
    along = np.linspace(0, 1, 60)
    edge = [(500 + 175 * np.sin(np.pi * t**1.25), 215 + 500 * t) for t in along]
    draw.polygon(edge + [(1000 - x, y) for x, y in reversed(edge)], "#d9f99d")
    draw.line((500, 350, 500, 715), GREEN, 16)
    draw.line((500, 700, 500, 790), "#d9f99d", 22)
    draw.circle((575, 480), 34, "#b45309")
    draw.circle((425, 570), 24, "#b45309")
    icon = icon.rotate(-40, Image.Resampling.BICUBIC, fillcolor=GREEN)
    return icon.resize((side, side), Image.Resampling.LANCZOS)
