"""Running the algorithms that compare and that make meshes."""
import json

import numpy as np

from . import mesh_files, systems
from .case import FAILED
from .written import ConvertCase

PLACE = np.array([210000.0, 360000.0, 100.0])
METRES, FEET = 26948, 2222  # Arizona East
FOOT = 0.3048


class RunCase(ConvertCase):
    def cloud(self, name, metres, unit=None, **values):
        """At PLACE. With a `unit` of 1 or FOOT, it names a system; finding that out takes a while."""
        system = {None: None, 1: METRES, FOOT: FEET}[unit]
        content = systems.file((metres + PLACE) / (unit or 1), system, **values)
        return self.write(name, content)

    def mesh(self, name, vertices, faces, unit=1):
        placed = mesh_files.Mesh(((np.array(vertices) + PLACE) / unit).tolist(), faces)
        return self.write(name, mesh_files.EXACT_MAKERS[name](placed))

    def run_json(self, *arguments):
        """The numbers, and as "notes" what was said."""
        result = self.stippel("run", *arguments, "--json")
        return {**json.loads(result.stdout), "notes": result.stderr}

    def assert_refused(self, message, *arguments, status=FAILED):
        before = self.files()
        self.assertIn(message, self.stippel("run", *arguments, status=status).stderr)
        self.assertTrue(self.files() == before)


def scattered(count, height, side=40, seed=1):
    """Positions in whole millimetres on the surface `height(x, y)`, around 0, 0."""
    x, y = np.random.default_rng(seed).uniform(-side / 2, side / 2, (2, count)).round(3)
    return np.stack([x, y, height(x, y)], axis=1).round(3)
