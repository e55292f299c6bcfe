"""Reading pictures and judging them."""
import numpy as np
from PIL import Image

WIDTH, HEIGHT = 320, 200
SIZE = f"{WIDTH}x{HEIGHT}"
# Each point becomes one pixel of its own colour.
PLAIN = ("--bare", "--no-edl", "--point-size", "1")
RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)


def camera(eye, target):
    return "--camera", ",".join(repr(float(number)) for number in (*eye, *target))


def from_above(target=(0, 0, 0)):
    """At the target's height a pixel is one unit wide, in either projection."""
    return *camera(np.add(target, (0, 0, HEIGHT / 2)), target), "--fov", "90"


def under_pixel(x, y, z=0):
    """What `from_above()` shows in the middle of that pixel."""
    return x + 0.5 - WIDTH / 2, HEIGHT / 2 - y - 0.5, z


def read(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA")).astype(int)


def color_at(picture, x, y):
    return tuple(picture[y, x, :3].tolist())


def covered(picture, background=BLACK):
    return (picture[..., :3] != background).any(axis=2)


def drawn(picture):
    """The colour of each pixel that is not black, by (x, y)."""
    return {(x, y): color_at(picture, x, y) for y, x in np.argwhere(covered(picture)).tolist()}


def extent(picture):
    """How much of the width and of the height the drawn pixels span."""
    rows, columns = np.nonzero(covered(picture))
    return (np.ptp(columns) + 1) / picture.shape[1], (np.ptp(rows) + 1) / picture.shape[0]


def color_count(picture):
    return len(np.unique(picture @ (1 << 24, 1 << 16, 1 << 8, 1)))


def lightness(colors):
    return np.asarray(colors)[..., :3] @ (0.2126, 0.7152, 0.0722)


def changed_share(a, b, tolerance=0):
    return float((np.abs(a - b) > tolerance).any(axis=2).mean())
