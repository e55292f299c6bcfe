"""`stippel run ground` and `stippel run height`."""
import numpy as np

from support import las
from support.case import FAILED, too_slow_when_sanitized
from support.terrain_runs import TerrainCase, numbered

WITHHELD, FIRST_OF_TWO = 4, 0x21
HEIGHT = [("height", "<f4")]


def scattered(count, side):
    return np.random.default_rng(3).uniform(-side / 2, side / 2, (2, count)).round(2)


def town():
    """Hills with a hall, a house, a pond and a wood, where four squares meet; and what is ground."""
    x, y = scattered(50000, 160)
    x, y = (axis[np.hypot(x - 50, y + 50) > 15] for axis in (x, y))
    z = 2 * np.sin(x / 25) * np.cos(y / 30) + 0.05 * x
    hall, house = (abs(x) < 30) & (abs(y - 10) < 35), (abs(x + 55) < 5) & (abs(y + 50) < 6)
    random = np.random.default_rng(4)
    trees = (x > 45) & (y > 0) & (random.random(len(x)) < 0.8)
    z = np.where(hall, 12, z + 4 * house + trees * random.uniform(2, 20, len(x)))
    return np.stack([x, y, z], axis=1), ~(hall | house | trees)


class Ground(TerrainCase):
    def assert_ground(self, records, expected, most_missed):
        found = records["class"] == 2
        self.assertEqual(np.count_nonzero(found & ~expected), 0)
        self.assertLessEqual(np.mean(~found[expected]), most_missed)

    @too_slow_when_sanitized
    def test_a_town_with_low_noise_and_a_stray_point(self):
        positions, is_ground = town()
        positions[::1000, 2] -= 25
        is_ground[::1000] = False
        positions[1], is_ground[1] = (90000, -70000, 5), True
        records = numbered(positions)
        result = self.same_result_every_way(records, "ground")
        self.assert_ground(result, is_ground, 0.005)
        found = np.count_nonzero(result["class"] == 2)
        self.assertEqual(self.report, {"points": len(records), "ground": found, "changed": found})
        result["class"] = 1
        self.assert_same(result, records)

    def test_a_steep_ridge_is_ground_and_its_shrubs_are_not(self):
        x, y = scattered(20000, 70)
        shrubs = np.arange(len(x)) % 10 == 0
        records = numbered(np.stack([x, y, 0.2 * y - 0.6 * np.hypot(x, 4) + 1.5 * shrubs], axis=1))
        self.assert_ground(self.result(records, "ground"), ~shrubs, 0.02)

    @too_slow_when_sanitized
    def test_sparse_points_over_many_squares(self):
        x, y = scattered(4000, 330)
        trees = np.arange(len(x)) % 5 == 0
        records = numbered(np.stack([x, y, 0.03 * x + 15 * trees], axis=1))
        self.assert_ground(self.result(records, "ground", "--cell", 0.25, "--window", 20), ~trees, 0.02)

    def test_only_unassigned_classes_change_unless_asked(self):
        # Height, class, flags, returns; then the class afterwards, and that with --reclassify.
        cases = np.array([(0, 0, 0, 0, 2, 2), (5, 0, 0, 0, 0, 0), (5, 2, 0, 0, 1, 1), (0, 6, 0, 0, 6, 2),
                          (5, 6, 0, 0, 6, 6), (0, 9, 0, 0, 9, 2), (0, 1, 0, FIRST_OF_TWO, 1, 1),
                          (0, 1, WITHHELD, 0, 1, 1), (-3, 1, WITHHELD, 0, 1, 1), (-3, 7, 0, 0, 7, 7)])
        # Each case is a whole layer, so that none is passed over as a lone stray.
        layer = las.grid(12, 1)
        z, code, flags, returns, usual, asked = np.repeat(cases, len(layer), axis=0).T
        positions = np.tile(layer, (len(cases), 1)) + np.outer(z, (0, 0, 1))
        records = numbered(positions, code=code, flags=flags, returns=returns)
        np.testing.assert_array_equal(self.result(records, "ground")["class"], usual)
        np.testing.assert_array_equal(self.result(records, "ground", "--reclassify")["class"], asked)

    def test_a_window_of_too_many_cells_is_refused(self):
        self.write("a.las", las.file(numbered(las.grid(2, 1))))
        refusal = self.stippel("run", "ground", "a.las", "--cell", 0.01, status=FAILED)
        self.assertIn("--window", refusal.stderr)


class Height(TerrainCase):
    def slope(self, count, noise=0):
        """The ground has a hole of 30 m, and ends 5 m before the other points do."""
        x, y = scattered(count, 70)
        out = np.maximum(abs(x), abs(y))
        is_ground = (out > 15) & (out < 30) & (np.arange(count) % 3 > 0)
        random = np.random.default_rng(5)
        heights = np.where(is_ground, 0, random.uniform(-1, 20, count).round(3))
        z = 100 + 0.3 * x - 0.2 * y + heights + noise * is_ground * random.normal(size=count)
        return numbered(np.stack([x, y, z], axis=1), code=1 + is_ground), heights

    def test_it_is_exact_on_a_sloping_plane(self):
        records, heights = self.slope(8000)
        result = self.same_result_every_way(records, "height", extra=HEIGHT)
        self.assert_near(result["height"], heights, 1e-4)
        self.assert_same(result[list(records.dtype.names)].astype(records.dtype), records)
        self.assert_near([self.report[key] for key in ("lowest_m", "mean_m", "highest_m")],
                         [heights.min(), heights.mean(), heights.max()], 1e-3)
        self.assertIn("height_above_ground", self.fields("out.las"))

    def test_rough_ground_does_not_tilt_it_under_roofs_or_beyond_edges(self):
        records, heights = self.slope(20000, noise=0.03)
        self.assert_near(self.result(records, "height", extra=HEIGHT)["height"], heights, 0.25)

    def test_other_points_can_be_the_ground_even_one_or_a_line(self):
        records = numbered([(0, 0, 1), (10, 0, 2), (5, 0, 9), (5, 3, 9)], code=[8, 8, 1, 1])
        result = self.result(records, "height", "--reference-where", "class == 8", extra=HEIGHT)
        self.assert_near(result["height"], [0, 0, 7.5, 7.5], 1e-3)
        self.write("ground.las", las.file(numbered([(50, 50, -1)], code=2)))
        result = self.result(records, "height", "--reference", "ground.las", extra=HEIGHT)
        self.assert_near(result["height"], [2, 3, 10, 10], 1e-4)

    def test_without_ground_it_says_what_to_do(self):
        self.write("a.las", las.file(numbered([*las.grid(9, 1), (0, 0, 6)])))
        self.assertIn('run "ground" first', self.stippel("run", "height", "a.las", status=FAILED).stderr)
        self.stippel("run", "ground", "a.las", "--then", "height", "-o", "b.las")
        self.assertEqual(self.fields("b.las")["height_above_ground"], (0, 6))
