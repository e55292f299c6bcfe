"""Running algorithms, and reading what they write."""
import json

import numpy as np

from . import las
from .case import Case


def all_distances(points, others):
    return np.linalg.norm(points[:, None] - others, axis=2)


class HostCase(Case):
    def run_steps(self, *arguments, **options):
        return json.loads(self.stippel("run", *arguments, "--json", **options).stdout)

    def written(self, name, *extra):
        """Its records in format 7, with those floats after them."""
        return np.frombuffer(self.records(name).stdout,
                             las.record_type(7, [(field, "<f4") for field in extra]))
