"""The host of algorithms, through outliers and normals."""
import numpy as np

from support import FAILED, USAGE, las, systems, too_slow_when_sanitized
from support.comparing import FEET
from support.runs import HostCase, all_distances

NORMALS = "normal_x", "normal_y", "normal_z", "planarity", "verticality"


def with_strays(count, seed=1):
    records = las.hills(count, side=40, seed=seed)
    records["xyz"][::97, 2] += np.random.default_rng(seed).integers(2 / las.SCALE, 30 / las.SCALE,
                                                                    len(records[::97]))
    records["xyz"][5] += int(3000 / las.SCALE)
    records["xyz"][10:50] = records["xyz"][10]
    return records


class Outliers(HostCase):
    def test_statistical_and_by_radius_against_all_pairs(self):
        records = np.delete(with_strays(1500), 5)
        self.write("a.las", las.file(records))
        distances = np.sort(all_distances(*[records["xyz"] * las.SCALE] * 2))
        means = distances[:, 1:7].mean(axis=1)
        for options, wanted in ((("--neighbors", 6, "--sigma", 1.5),
                                 means > means.mean() + 1.5 * means.std(ddof=1)),
                                (("--radius", "3ft", "--min-neighbors", 3), distances[:, 3] > 0.9144)):
            numbers = self.run_steps("outliers", "a.las", *options, "-o", "b.laz")
            self.assertEqual(numbers["outliers"], wanted.sum())
            marked = records.copy()
            marked["class"][wanted] = 7
            self.assert_records("b.laz", marked)
            self.run_steps("outliers", "a.las", *options, "--drop", "-o", "b.laz")
            self.assert_records("b.laz", records[~wanted])

    def test_points_outside_the_filter_are_unseen_and_unchanged(self):
        records = las.points([(0, 0, 0), (0.1, 0, 0), (9, 0, 0), (9.1, 0, 0), (50, 0, 0)],
                             code=[2, 2, 2, 6, 6])
        self.write("a.las", las.file(records))
        for limit in ("--where", "class == 2"), ("--crop", "-1,-1,9.05,1"):
            self.run_steps("outliers", "a.las", "--radius", 1, "--min-neighbors", 1, *limit, "-o", "b.las")
            self.assertEqual(self.written("b.las")["class"].tolist(), [2, 2, 7, 6, 6])


class Normals(HostCase):
    def test_they_are_those_of_the_neighbours_covariance(self):
        records = las.hills(1200, side=30)
        places = records["xyz"] * las.SCALE
        self.write("a.las", las.file(records))
        distances = all_distances(places, places)
        for options, limits in ((), np.sort(distances)[:, 15]), (("--radius", 6), np.full(len(places), 6)):
            self.run_steps("normals", "a.las", *options, "-o", "b.laz")
            found = self.written("b.laz", *NORMALS)
            spreads, axes = np.linalg.eigh([np.cov(places[near].T) for near in distances <= limits[:, None]])
            normals = axes[:, :, 0] * np.sign(axes[:, 2:, 0])
            wanted = np.column_stack([normals, (spreads[:, 1] - spreads[:, 0]) / spreads[:, 2],
                                      1 - normals[:, 2]])
            np.testing.assert_allclose(np.column_stack([found[name] for name in NORMALS]), wanted, atol=1e-4)
            self.assertEqual(found[list(records.dtype.names)].astype(records.dtype).tobytes(),
                             records.tobytes())

    def test_a_line_a_lone_point_and_no_point_have_none(self):
        for places in [(i, i, 0) for i in range(20)], [(1, 2, 3)], []:
            numbers = self.run_steps("normals", self.write("a.las", las.file(las.points(places))), "-o",
                                     "b.las")
            self.assertEqual(numbers, {"points": len(places), "without_normal": len(places)})
            self.assertTrue(np.isnan(self.written("b.las", *NORMALS)["normal_z"]).all())

    def test_feet_and_degrees_give_what_metres_do(self):
        records = las.hills(1000, side=30)
        self.run_steps("normals", self.write("a.las", las.file(records)), "--radius", 6, "-o", "b.las")
        wanted = self.written("b.las", *NORMALS)["normal_x"]
        foot = 0.3048
        for system, unit, steps in (("EPSG:2992", "ft", [1 / foot] * 3),
                                    ("EPSG:2992", "m", [1 / foot, 1 / foot, 1]),
                                    ("EPSG:4326", "m", [1 / 111319.49, 1 / 110574.28, 1])):
            content = las.patched(las.file(records), 131, "3d", *np.multiply(steps, las.SCALE))
            self.run_steps("normals", self.write("c.las", content), "--crs", system, "--z-unit", unit,
                           "--radius", 6, "-o", "d.las")
            self.assertGreater(np.isclose(self.written("d.las", *NORMALS)["normal_x"], wanted,
                                          atol=1e-4).mean(), 0.99)


class Host(HostCase):
    CHAIN = "outliers", "--drop", "--then", "normals", "--neighbors", 7

    @too_slow_when_sanitized
    def test_cells_files_threads_memory_and_instructions_change_nothing(self):
        records = with_strays(150000)
        self.write("a.las", las.file(records))
        numbers = self.run_steps(*self.CHAIN, "a.las", "-o", "one.las")
        wanted = self.written("one.las", *NORMALS)
        self.assertEqual(len(wanted), len(records) - numbers["outliers.outliers"])
        parts = [self.write(f"{i}.las", las.file(part)) for i, part in enumerate(np.array_split(records, 3))]
        self.assertEqual(self.run_steps(*self.CHAIN, *parts, "--threads", 3, "--memory", "64M", "-o", "b.las",
                                        env={"STIPPEL_SIMD": "baseline"}), numbers)
        self.assert_records("b.las", wanted)
        self.run_steps("outliers", "a.las", "--drop", "--threads", 1, "-o", "c.laz")
        self.run_steps("normals", "c.laz", "--neighbors", 7, "-o", "d.laz")
        self.assert_records("d.laz", wanted)

    def test_a_second_run_replaces_its_fields(self):
        self.run_steps("normals", self.write("a.las", las.file(las.hills(500))), "-o", "b.las")
        self.run_steps("normals", "b.las", "--neighbors", 5, "-o", "c.las")
        self.run_steps("normals", "a.las", "--neighbors", 5, "-o", "d.las")
        self.assert_records("c.las", self.written("d.las", *NORMALS))

    def test_withheld_points_are_no_ground(self):
        records = las.points([*las.grid(10, 1), (0.2, 0.2, -30)], code=2)
        records["flags"][-1] |= 4
        numbers = self.run_steps("height", self.write("a.las", las.file(records)))
        self.assertEqual((round(numbers["lowest_m"], 3), round(numbers["highest_m"], 3)), (-30, 0))

    def test_a_field_of_a_like_name_is_kept(self):
        records = las.scrambled(200, 7, [("NormalX", "<f4"), ("planarity", "u1")])
        self.write("a.las", las.file(records, vlrs=[las.extra_bytes(las.extra_field("NormalX", 9),
                                                                    las.extra_field("planarity", 1))]))
        self.assertIn('"old_NormalX"', self.stippel("run", "normals", "a.las", "-o", "b.las").stderr)
        found = np.frombuffer(self.records("b.las").stdout,
                              [("own", f"V{records.itemsize}"), ("new", "<f4", 5)])
        self.assertEqual(found["own"].tobytes(), records.tobytes())
        self.assertTrue(((found["new"][:, 3] > 0) & (found["new"][:, 3] < 1)).all())

    def test_a_file_without_a_system_takes_the_others_units_in_any_order(self):
        records = las.hills(500)
        files = (self.write("bare.las", las.file(records[:250])),
                 self.write("feet.las", systems.file(records["xyz"][250:] * las.SCALE, FEET)))
        self.assertAlmostEqual(self.run_steps("outliers", *files)["mean_spacing_m"],
                               self.run_steps("outliers", *files[::-1])["mean_spacing_m"], 4)

    def test_mistakes_are_named_and_nothing_is_written(self):
        self.write("a.las", las.file(las.hills(50)))
        before = self.files()
        for arguments, status, cause in ((("nothing", "a.las"), USAGE, "no algorithm"),
                                         (("normals",), USAGE, "needs a file"),
                                         (("normals", "a.las", "--neighbors", 2.5), USAGE, "whole number"),
                                         (("normals", "a.las", "--radius", "3 yards"), USAGE, "length"),
                                         (("normals", "a.las", "--where", "size > 1"), USAGE, "size"),
                                         (("normals", "a.las", "--then"), USAGE, "--then"),
                                         (("outliers", "a.las", "--min-neighbors", 5), FAILED, "--radius"),
                                         (("normals", "gone.las"), FAILED, "gone.las"),
                                         (("normals", "a.las", "-o", "a.las"), USAGE, "one of the inputs"),
                                         (("normals", "a.las", "--shard", "1/2"), USAGE, "folder")):
            self.assertIn(cause, self.stippel("run", *arguments, status=status).stderr)
        self.assertEqual(self.files(), before)
        self.assertRegex(self.stippel("run").stdout, "outliers +Give")
