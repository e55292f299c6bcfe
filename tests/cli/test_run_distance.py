"""`stippel run distance`, against exact answers and brute force."""
import itertools

import numpy as np

from support import USAGE, mesh_files
from support.comparing import FOOT, RunCase, scattered


def slope(x, y):
    return 0.3 * x - 0.4 * y


def to_triangle(points, corners):
    """The least of the distances to its sides and, where the foot lies inside, to its plane."""
    normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    inside, least = True, np.inf
    for start, end in zip(corners, np.roll(corners, -1, axis=0)):
        side, offsets = end - start, points - start
        inside &= np.cross(side, offsets) @ normal >= 0
        along = np.clip(offsets @ side / (side @ side), 0, 1)
        least = np.minimum(least, np.linalg.norm(offsets - np.outer(along, side), axis=1))
    heights = (points - corners[0]) @ normal / np.linalg.norm(normal)
    return np.where(inside, abs(heights), least), heights


class Distance(RunCase):
    def distances(self, source, reference, *options):
        self.numbers = self.run_json("distance", source, "--reference", reference, *options, "-o", "out.las")
        return self.read("out.las", [("distance", "<f4")]).records["distance"]

    def test_the_nearest_point_and_the_numbers(self):
        points, others = scattered(300, slope) + (0, 0, 0.2), scattered(900, slope, seed=2)
        exact = np.linalg.norm(points[:, None] - others, axis=2).min(axis=1)
        found = self.distances(self.cloud("a.las", points), self.cloud("b.las", others), "--max-distance", 1)
        self.assert_near(found, np.where(exact <= 1, exact, np.nan), 1e-5)
        near = exact[exact <= 1]
        expected = {"without_value": 300 - len(near), "mean_m": near.mean(), "min_m": near.min(),
                    "max_m": near.max(), "rms_m": np.sqrt((near**2).mean())}
        self.assert_near([self.numbers[key] for key in expected], list(expected.values()), 1e-5)

    def test_signed_to_a_cloud_on_any_threads(self):
        lift = np.random.default_rng(3).uniform(-1, 1, 40000).round(3)
        points = scattered(len(lift), lambda x, y: slope(x, y) + lift, side=36)
        files = self.cloud("a.las", points), self.cloud("b.las", scattered(3000, slope, seed=2))
        self.assert_near(self.distances(*files, "--along", "normal"), lift / np.hypot(1, 0.5), 3e-3)
        found = self.distances(*files, "--along", "vertical", "--threads", 1)
        self.assert_near(found, lift, 1.1e-3)
        self.assert_same(self.distances(*files, "--along", "vertical", "--threads", 3), found)

    def test_the_vertical_follows_delaunay_and_leaves_gaps_and_the_outside(self):
        # Lifted to a paraboloid, Delaunay's triangle is the lowest of all that hold a place.
        others = scattered(24, lambda x, y: x * x + y * y, side=8)
        points = scattered(60, slope, side=10, seed=2)
        corners = others[list(itertools.combinations(range(len(others)), 3))]
        shares = np.linalg.inv(np.dstack([corners[..., :2], np.ones(corners.shape[:2])]).transpose(0, 2, 1)) \
            @ np.vstack([points[:, :2].T, np.ones(len(points))])
        heights = np.where((shares >= 0).all(axis=1), (shares * corners[..., 2:]).sum(axis=1), np.inf)
        used = corners[heights.argmin(axis=0), :, :2]
        longest = np.linalg.norm(used - np.roll(used, 1, axis=1), axis=2).max(axis=1)
        expected = np.where(np.isfinite(heights.min(axis=0)) & (longest <= 3.5),
                            points[:, 2] - heights.min(axis=0), np.nan)
        self.assertGreater(np.isfinite(expected).sum(), 10)
        self.assert_near(self.distances(self.cloud("a.las", points), self.cloud("b.las", others), "--along",
                                        "vertical", "--max-gap", 3.5), expected, 2e-3)

    def test_the_side_of_a_mesh_holds_at_sharp_edges_and_corners_also_in_feet(self):
        points = np.random.default_rng(1).uniform((-1, -1, -1), (1.5, 2.5, 6), (3000, 3)).round(3)
        triangles = mesh_files.corners(mesh_files.SPIKE)
        sizes, heights = np.stack([to_triangle(points, each) for each in triangles], 1)
        exact = sizes.min(axis=0) * np.where((heights < 0).all(axis=0), -1, 1)
        for unit, name, tolerance in (None, "text.stl", 1e-5), (FOOT, "a.obj", 3e-4):
            files = self.cloud("a.las", points, unit), self.mesh(name, *mesh_files.SPIKE, unit or 1)
            self.assert_near(self.distances(*files, "--along", "normal"), exact, tolerance)

    def test_the_vertical_to_a_mesh_takes_the_nearest_crossing(self):
        points = np.array([(0.25, 0.5, 2.5), (0.25, 0.5, 0.25), (0.25, 0.5, -3), (0.9, 1.5, 1)])
        found = self.distances(self.cloud("a.las", points), self.mesh("a.obj", *mesh_files.SPIKE), "--along",
                               "vertical")
        self.assert_near(found, [0.5, 0.25, -3, np.nan], 1e-5)

    def test_refusals(self):
        start = "distance", self.cloud("a.las", scattered(9, slope))
        mesh = self.mesh("a.obj", *mesh_files.SPIKE)
        self.assert_refused("needs a reference", *start, status=USAGE)
        self.assert_refused("no filter", *start, "--reference", mesh, "--reference-where", "z > 0",
                            status=USAGE)
        self.assert_refused("must end in .las", *start, "--reference", mesh, "-o", "out.ply", status=USAGE)
