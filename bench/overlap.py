"""Whether two programs drew the same thing, without which their times cannot be compared."""
from pathlib import Path

from PIL import Image, ImageChops


def covered(path: Path) -> Image.Image:
    """One bit for each pixel that is not the black of the background."""
    with Image.open(path) as picture:
        red, green, blue = picture.convert("RGB").split()
    return ImageChops.lighter(red, ImageChops.lighter(green, blue)).point([0] + [255] * 255, "1")


def overlap(first: Path, second: Path) -> float:
    """The pixels that both cover, as a share of those that either covers."""
    masks = covered(first), covered(second)
    both, either = (join(*masks).histogram()[-1] for join in (ImageChops.logical_and, ImageChops.logical_or))
    return float(both / max(either, 1))
