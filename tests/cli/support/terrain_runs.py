"""Running an algorithm on the same points in other units, files and numbers of threads."""
import json

import numpy as np

from . import las, systems
from .written import ConvertCase

OREGON_METRES, OREGON_FEET = 2993, 2994


def numbered(positions, **values):
    """Records whose time is their place in the list, and whose other fields vary."""
    order = np.arange(len(positions))
    return las.points(positions, 6, gps_time=order, intensity=order % 60000, user_data=order % 251, **values)


def in_units(records, across, up):
    """The same places as the metric file's, since only the scales differ."""
    keys = {systems.MODEL: 1, systems.PROJECTED: OREGON_FEET if across == systems.FOOT else OREGON_METRES,
            systems.VERTICAL_UNIT: up}
    return las.file(records, scale=[las.SCALE / systems.METRES[unit] for unit in (across, across, up)],
                    vlrs=[las.geotiff(keys)])


class TerrainCase(ConvertCase):
    def run_on(self, contents, algorithm, *arguments, extra=None):
        """The records that are written, by time. The numbers go to `self.report`."""
        names = [self.write(f"{place}.las", content) for place, content in enumerate(contents)]
        self.report = json.loads(self.stippel("run", algorithm, *names, "-o", "out.las", "--json",
                                              *arguments).stdout)
        records = self.read("out.las", extra).records
        return records[np.argsort(records["gps_time"])]

    def result(self, records, *arguments, **options):
        return self.run_on([las.file(records)], *arguments, **options)

    def same_result_every_way(self, records, *arguments, **options):
        expected = self.result(records, *arguments, "--threads", 1, **options)
        report = self.report
        # Two files that cover each other, and one beside them.
        shuffled = np.random.default_rng(1).permutation(records)
        west = shuffled["xyz"][:, 0] < np.quantile(shuffled["xyz"][:, 0], 0.4)
        parts = shuffled[west], shuffled[~west][:500], shuffled[~west][500:]
        ways = {"split, in feet": [in_units(part, systems.FOOT, systems.FOOT) for part in parts],
                "mixed units": [in_units(records, systems.METRE, systems.FOOT)]}
        for way, contents in ways.items():
            with self.subTest(way):
                self.assert_same(self.run_on(contents, *arguments, "--threads", 3, **options), expected)
                self.assertEqual(self.report, report)
        return expected
