"""Small scenes for rays, and their pictures as numbers."""
import numpy as np

from . import pictures
from .scenes import SceneCase

WIDTH, HEIGHT = 64, 40
SIZE = "--size", f"{WIDTH}x{HEIGHT}"
# Nothing but the estimate itself.
RAW = "--trace", "--no-denoise"
# Seen so, a unit is a pixel.
FROM_ABOVE = *pictures.camera((0, 0, HEIGHT / 2), (0, 0, 0)), "--fov", 90, "--ortho"
X, Y = np.meshgrid(np.arange(WIDTH) + 0.5 - WIDTH / 2, HEIGHT / 2 - 0.5 - np.arange(HEIGHT))
GRAY, GRAY_ALBEDO = "#bcbcbc", 0.502886


def shape(kind, position, size, color="white", **style):
    return {"shape": kind, "position": np.asarray(position, float).tolist(), "size": size,
            "style": {"solid-color": color, **style}}


def floor(color="white", **style):
    return shape("plane", (0, 0, 0), 1e4, color, **style)


def pfm(light):
    return f"PF\n{light.shape[1]} {light.shape[0]}\n-1.0\n".encode() + light[::-1].astype("<f4").tobytes()


class RayCase(SceneCase):
    def values(self, *arguments, **options):
        """Rows of depths, or of three numbers for each pixel."""
        self.stippel("render", *SIZE, *arguments, "-o", "values.pfm", **options)
        kind, size, _, numbers = (self.folder / "values.pfm").read_bytes().split(b"\n", 3)
        width, height = map(int, size.split())
        return np.frombuffer(numbers, "<f4").reshape(height, width, *[3] * (kind == b"PF"))[::-1]

    def depths(self, *arguments, **options):
        return self.values(*arguments, "--shade", "depth", **options)
