"""`stippel run align` must undo a known motion."""
import numpy as np

from support import mesh_files
from support.comparing import FOOT, PLACE, RunCase, scattered


def hills(x, y):
    return 2 * np.sin(x / 4) * np.cos(y / 5) + 0.02 * x * y / 4


def moved(points, degrees, shift):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]) + shift


class Align(RunCase):
    def aligned(self, source, reference, *options, unit=1):
        """In metres from PLACE. The matrix must say the same as the file."""
        self.numbers = self.run_json("align", source, "--reference", reference, *options, "-o", "out.las")
        matrix, world = np.reshape(self.numbers["matrix"], (4, 4)), self.read("out.las").world
        self.assert_near(self.read(source).world @ matrix[:3, :3].T + matrix[:3, 3], world, 6e-4)
        return world * unit - PLACE

    def test_a_changed_area_does_not_pull_on_any_threads(self):
        points = scattered(4000, lambda x, y: hills(x, y) + 0.5 * (x > 12))
        files = (self.cloud("a.las", moved(points, 1.5, (0.6, -0.4, 0.3))),
                 self.cloud("b.las", scattered(20000, hills, side=36, seed=2)))
        found = self.aligned(*files, "--samples", 2000, "--threads", 1)
        self.assert_near(found, points, 0.004)
        self.assertLess(self.numbers["median_after_m"], self.numbers["median_before_m"] / 50)
        self.assertEqual((self.numbers["unconstrained"], self.numbers["notes"]), (0, ""))
        self.assert_same(self.aligned(*files, "--samples", 2000, "--threads", 3), found)

    def test_only_the_stable_area_is_fitted_and_all_is_moved(self):
        points = scattered(3000, lambda x, y: hills(x, y) + 0.5 * (x > -6))
        files = self.cloud("a.las", points + (0.2, 0.1, 0.1)), self.cloud("b.las", scattered(3000, hills))
        self.assert_near(self.aligned(*files, "--where", f"x < {PLACE[0] - 6}"), points, 0.002)

    def test_what_lies_beyond_a_small_reference_does_not_pull(self):
        crowns = np.random.default_rng(1).uniform(0, 6, 8000)
        points = scattered(8000, lambda x, y: hills(x, y) + crowns * (np.hypot(x, y) > 5))
        part = points[np.abs(points[:, :2]).max(axis=1) < 5]
        self.assert_near(self.aligned(self.cloud("a.las", points), self.cloud("b.las", part)), points, 0.002)

    def test_flat_ground_does_not_slide(self):
        noise = np.random.default_rng(1).normal(0, 0.02, (2, 3000))
        points = scattered(3000, lambda x, y: noise[0])
        found = self.aligned(self.cloud("a.las", points + (0, 0, 0.4)),
                             self.cloud("b.las", scattered(3000, lambda x, y: noise[1], seed=2)))
        self.assert_near(found, points, 0.006)
        self.assertIn("does not fix 3 of the 6", self.numbers["notes"])

    def test_a_few_walls_hold_much_flat_ground(self):
        def site(seed):
            wall = scattered(300, lambda x, y: 0 * x + 3, side=6, seed=seed)
            walls = np.vstack([wall[:, [2, 0, 1]], wall[:, [0, 2, 1]]]) + (0, 0, 3)
            return np.vstack([scattered(6000, lambda x, y: 0 * x, seed=seed), walls, walls + (10, 0, 0)])
        files = self.cloud("a.las", site(1) + (0.5, -0.7, 0.2)), self.cloud("b.las", site(2))
        self.assert_near(self.aligned(*files), site(1), 0.002)

    def test_pairs_in_feet_and_in_metres(self):
        points = scattered(500, hills)
        away = moved(points, 40, (30, 0, 0))
        files = self.cloud("a.las", away, FOOT), self.cloud("b.las", points, 1)
        rows = np.hstack([(away + PLACE) / FOOT, points + PLACE])[:4]
        self.write("pairs.csv", "\n".join(",".join(map(str, ["P", *row])) for row in rows).encode())
        found = self.aligned(*files, "--pairs", "pairs.csv", "--iterations", 0, unit=FOOT)
        self.assert_near(found, points, 0.002)

    def test_pairs_and_a_mesh_in_feet(self):
        shape = mesh_files.Mesh((5 * np.array(mesh_files.SPIKE.vertices)).tolist(), mesh_files.SPIKE.faces)
        shares = np.random.default_rng(1).dirichlet((1, 1, 1), (4, 200))
        points = (shares @ mesh_files.corners(shape)).reshape(-1, 3)
        motion = 130, (40, -70, 9)
        picked = np.array(shape.vertices) + np.random.default_rng(2).normal(0, 0.1, (4, 3))
        rows = np.hstack([moved(picked, *motion) + PLACE, shape.vertices + PLACE]) / FOOT
        lines = ["\ufeffname;x;y;z;X;Y;Z", *(";".join(map(str, [i, *row])) for i, row in enumerate(rows))]
        self.write("pairs.csv", "\r\n".join(lines).replace(".", ",").encode())
        files = self.cloud("a.las", moved(points, *motion), FOOT), self.mesh("a.obj", *shape, FOOT)
        found = self.aligned(*files, "--pairs", "pairs.csv", unit=FOOT)
        self.assert_near(found, points, 0.001)
        self.assertGreater(self.numbers["pairs_rms_m"], 0.03)

    def test_pairs_alone_and_refusals(self):
        points = scattered(500, hills)
        away = moved(points, -100, (300, 0, 0))
        files = self.cloud("a.las", away), self.cloud("b.las", points)
        picked = ";".join(",".join(map(str, row)) for row in np.hstack([away + PLACE, points + PLACE])[:3])
        self.assert_near(self.aligned(*files, "--picked", picked, "--iterations", 0), points, 0.002)
        start = "align", files[0], "--reference", files[1], "-o", "new.las"
        self.assert_refused("do not overlap", *start)
        self.assert_refused("on a line", *start, "--picked", "0,0,0,1,0,0;1,1,1,2,1,1;3,3,3,4,3,3")
        self.assert_refused("pair 2: a pair is six numbers", *start, "--picked", "0,0,0,1,0,0;1,1,1,2,1")
