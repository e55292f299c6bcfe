"""`stippel run thin`."""
import itertools

import numpy as np

from support import las
from support.case import FAILED, too_slow_when_sanitized
from support.terrain_runs import TerrainCase, numbered


def cloud(count, size):
    """Around the origin, with no two points in one place."""
    millimetres = np.random.default_rng(2).integers(-np.array(size) * 500, np.array(size) * 500, (count, 3))
    return numbered(np.unique(millimetres, axis=0) * las.SCALE)


def best_of_cells(records, cell_mm, axes, keep):
    """In whole numbers, so exactly. Also returns every point's cell and rank."""
    xyz = records["xyz"].astype(np.int64)
    cells = np.ravel_multi_index((xyz[:, :axes] // cell_mm + 500).T, (1000,) * axes)
    ranks = {"middle": ((2 * (xyz[:, :axes] % cell_mm) - cell_mm) ** 2).sum(axis=1), "lowest": xyz[:, 2],
             "highest": -xyz[:, 2]}[keep]
    order = np.lexsort((*xyz.T[::-1], ranks, cells))
    return np.sort(order[np.unique(cells[order], return_index=True)[1]]), cells, ranks


def distances_to_others(points, kept, reach):
    """To the nearest kept point in another place, if within `reach`. The cloud has to be nearly flat."""
    side = reach / 2.5
    cells = np.zeros((*(np.ptp(points, axis=0)[:2] // side + 8).astype(int), 3)) + np.inf
    corner = points.min(axis=0)[:2] - 3.5 * side
    cells[tuple(((kept[:, :2] - corner) // side).astype(int).T)] = kept
    assert np.isfinite(cells[..., 0]).sum() == len(kept), "two kept points are far too close"
    x, y = ((points[:, :2] - corner) // side).astype(int).T
    nearest = np.full(len(points), np.inf)
    for dx, dy in itertools.product(range(-3, 4), repeat=2):
        apart = cells[x + dx, y + dy] - points
        squares = np.einsum("ij,ij->i", apart, apart)
        nearest = np.minimum(nearest, np.where(squares > 0, squares, np.inf))
    return np.sqrt(nearest)


class Thin(TerrainCase):
    def test_a_cell_keeps_the_point_nearest_to_its_middle(self):
        records = cloud(70000, (30, 20, 4))
        kept = self.same_result_every_way(records, "thin", "--cell", 0.7)
        places = kept["gps_time"].astype(int)
        self.assert_same(kept, records[places])
        best, cells, ranks = best_of_cells(records, 700, 3, "middle")
        # Among points equally near, rounding decides.
        self.assertEqual(sorted(zip(cells[places], ranks[places], strict=True)),
                         sorted(zip(cells[best], ranks[best], strict=True)))
        self.assertEqual(self.report, {"points": len(records), "kept": len(best)})

    @too_slow_when_sanitized
    def test_the_lowest_or_highest_in_columns_and_in_cells_larger_than_tiles(self):
        records = cloud(70000, (30, 20, 4))
        for cell_mm, axes, keep in (500, 2, "lowest"), (100000, 3, "highest"), (100000, 2, "lowest"):
            with self.subTest(cell_mm=cell_mm, axes=axes):
                kept = self.result(records, "thin", "--cell", cell_mm / 1000, "--keep", keep,
                                   *["--columns"] * (axes == 2))
                self.assert_same(kept, records[best_of_cells(records, cell_mm, axes, keep)[0]])

    def test_of_points_in_one_place_the_first_stays(self):
        records = numbered([(1, 1, 1)] * 3 + [(9, 9, 9)] * 2)
        for method in "--cell", "--min-spacing":
            self.assert_same(self.result(records, "thin", method, 1), records[[0, 3]])

    def test_spacing_leaves_no_two_points_close_and_no_holes(self):
        records = cloud(20000, (30, 20, 0.2))
        kept = self.same_result_every_way(records, "thin", "--min-spacing", 0.5)
        places = kept["gps_time"].astype(int)
        self.assert_same(kept, records[places])
        nearest = distances_to_others(records["xyz"].astype(float), kept["xyz"].astype(float), 610)
        self.assertGreaterEqual(nearest[places].min(), 500)
        self.assertLessEqual(np.delete(nearest, places).max(), 610)

    @too_slow_when_sanitized
    def test_a_sparse_file_over_a_dense_one_changes_nothing(self):
        records = cloud(280000, (60, 60, 1))
        whole = self.result(records, "thin", "--min-spacing", 0.2)
        parts = records[::300], np.delete(records, np.s_[::300])
        self.assert_same(self.run_on(map(las.file, parts), "thin", "--min-spacing", 0.2), whole)

    def test_spacing_counts_heights_and_keeps_points_exactly_that_far_apart(self):
        records = numbered(np.concatenate([las.grid(3, 0.3, z) for z in (0, 0.3)]))
        self.assert_same(self.result(records, "thin", "--min-spacing", 0.3), records)

    def test_a_random_share_is_even_and_another_for_each_seed(self):
        records = numbered(las.grid(99, 1))
        first = self.same_result_every_way(records, "thin", "--share", 0.3)["gps_time"]
        second = self.result(records, "thin", "--share", 0.3, "--seed", 1)["gps_time"]
        self.assert_near(np.histogram(first, 4, (0, len(records)))[0], 750, 80)
        self.assert_near(len(np.intersect1d(first, second)), 900, 100)

    def test_it_needs_exactly_one_method(self):
        self.write("a.las", las.file(cloud(10, (1, 1, 1))))
        for arguments, message in (((), "one of --cell"), (("--cell", 1, "--share", 0.5), "one of --cell"),
                                   (("--share", 0.5, "--columns"), "need --cell")):
            self.assertIn(message, self.stippel("run", "thin", "a.las", *arguments, status=FAILED).stderr)
