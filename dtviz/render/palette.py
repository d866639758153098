"""One set of colours for every picture and chart, legible on light and dark backgrounds."""

import colorsys
from collections.abc import Sequence

from dtviz.dataset.schema import Schema

# Okabe and Ito's colours, which people with colour blindness can tell apart, with a lighter
# blue and a darker yellow for the two backgrounds, and a violet in place of black.
_CLASSES: tuple[str, ...]
_CLASSES = ("#2B83C9", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#6CC3F0", "#8468D9", "#C4B71E")
# Each of these is as far as can be from those before, with and without red-green blindness.
_CLASSES += ("#776622", "#FFAA88", "#77DDCC", "#DD5555", "#007788", "#994455", "#88BB55", "#33DD99")
# Lightness rises throughout, so the order survives in grey.
SEQUENTIAL = ("#5B4BB5", "#2B83C9", "#1FA88C", "#8DC63F", "#F2CB2E")
# For the rate of a rare class: from grey to the colour of the class of interest.
RATES = ("#A9AFBD", _CLASSES[1])

ACCENT = "#5B5BD6"
ACCENT_SOFT = "#A9A9EC"
MUTED = "#9AA0AE"
PAPER, INK, SOFT_INK, LINE = "#FFFFFF", "#1F2433", "#5D6475", "#C9CDD8"


def class_colours(schema: Schema) -> tuple[str, ...]:
    """The class of interest is always orange. The others take the colours in their order."""
    places = list(range(len(schema.classes)))
    if schema.positive is not None:
        places = [place + (place > 0) for place in places[:-1]]
        places.insert(schema.positive, 1)
    return tuple(map(class_colour, places))


def class_colour(index: int) -> str:
    if index < len(_CLASSES):
        return _CLASSES[index]
    # Stepping by the golden angle keeps each new hue far from the recent ones.
    hue, lightness = (index * 0.381966) % 1, (0.42, 0.68, 0.55)[index % 3]
    return _hex(colorsys.hls_to_rgb(hue, lightness, 0.5))


def scale_colour(position: float, scale: Sequence[str] = SEQUENTIAL) -> str:
    """From 0 (lowest) to 1 (highest)."""
    place = position * (len(scale) - 1)
    step = min(int(place), len(scale) - 2)
    ends = zip(_rgb(scale[step]), _rgb(scale[step + 1]), strict=True)
    return _hex([low + (place - step) * (high - low) for low, high in ends])


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = (round(255 * channel) for channel in _rgb(colour))
    return f"rgba({red},{green},{blue},{opacity})"


def _rgb(colour: str) -> list[float]:
    return [channel / 255 for channel in bytes.fromhex(colour[1:])]


def _hex(channels: Sequence[float]) -> str:
    return "#" + bytes(round(255 * channel) for channel in channels).hex().upper()
