"""Small meshes and scene files, for judging pictures."""
import json
import tempfile

import numpy as np

from . import pictures
from .case import Case

# Seen so, a unit at height 0 is a pixel, and the picture's middle is at the origin.
ABOVE = (*pictures.from_above(), "--bare")
UNLIT = ("--shading", "unlit")


def obj(vertices, faces, colors=None, uvs=None, texture_library=None):
    rows = np.column_stack([vertices] + ([] if colors is None else [np.divide(colors, 255)]))
    lines = [f"mtllib {texture_library}\nusemtl only"] if texture_library else []
    lines += ["v " + " ".join(map(repr, row)) for row in rows.astype(float).tolist()]
    lines += [f"vt {u} {v}" for u, v in uvs or ()]
    lines += ["f " + " ".join(f"{i + 1}/{i + 1}" if uvs else str(i + 1) for i in face) for face in faces]
    return "\n".join(lines).encode()


def rectangle(width, height, z=0, middle=(0, 0)):
    """Its corners, anticlockwise from the south-west."""
    return np.array([(middle[0] + x * width / 2, middle[1] + y * height / 2, z)
                     for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], float)


def jittered_sheet(side, cells, seed):
    """A level square of triangles in many sizes and shapes, none of which overlap."""
    random = np.random.default_rng(seed)
    steps = random.uniform(0.5, 1, cells) * np.geomspace(1, 30, cells)
    along = (np.concatenate([[0], steps.cumsum()]) / steps.sum() - 0.5) * side
    room = np.concatenate([[0], np.minimum(np.diff(along)[1:], np.diff(along)[:-1]), [0]]) * 0.2
    x, y = np.meshgrid(along, along)
    x, y = x + room * random.uniform(-1, 1, x.shape), y + room[:, None] * random.uniform(-1, 1, y.shape)
    corner = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()
    faces = np.concatenate([np.stack([corner, corner + 1, corner + cells + 2], axis=1),
                            np.stack([corner, corner + cells + 1, corner + cells + 2], axis=1)])
    return np.stack([x.ravel(), y.ravel(), 0 * x.ravel()], axis=1), faces.tolist()


def plate(color, z, size=(100, 60, 1), **style):
    return {"shape": "plane", "position": [0, 0, z], "size": list(size), "face-colors": [color],
            "style": {"shading": "unlit", **style}}


class SceneCase(Case):
    def scene(self, *layers, name="a.stippel", **rest):
        return self.write(name, json.dumps({"version": 1, "layers": layers, **rest}, indent=1).encode())

    def assert_color(self, picture, x, y, wanted, tolerance=2):
        """At that offset from the picture's middle, with y up."""
        found = pictures.color_at(picture, pictures.WIDTH // 2 + x, pictures.HEIGHT // 2 - 1 - y)
        self.assertLessEqual(np.abs(np.subtract(found, wanted)).max(), tolerance, f"{found} at {x}, {y}")

    def assert_spans(self, picture, xs, ys, tolerance=0):
        """The drawn pixels reach from and to those offsets from the middle."""
        rows, columns = np.nonzero(pictures.covered(picture))
        found = (columns.min() - pictures.WIDTH / 2, columns.max() + 1 - pictures.WIDTH / 2,
                 pictures.HEIGHT / 2 - rows.max() - 1, pictures.HEIGHT / 2 - rows.min())
        np.testing.assert_allclose(found, (*xs, *ys), rtol=0, atol=tolerance)


class GpuCase(SceneCase):
    """Put before a class of cases, it runs them again on the other back end."""

    @classmethod
    def setUpClass(cls):
        cls.shaders = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="stippel-shaders-"))

    def setUp(self):
        """Compiling the shaders takes longer than any of the tests."""
        super().setUp()
        self.environment.update(MESA_SHADER_CACHE_DISABLE="false", MESA_SHADER_CACHE_DIR=self.shaders)

    def render(self, *arguments, **options):
        return super().render(*arguments, "--backend", "gpu", **options)
