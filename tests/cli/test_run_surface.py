"""`stippel run surface`, and the other things that an algorithm can make."""
import json

import numpy as np
from PIL import Image

from support import ROOT, USAGE, mesh_files, volume_files
from support.comparing import FEET, FOOT, PLACE, RunCase, scattered


def slope(x, y):
    return 0.3 * x - 0.4 * y


class Surface(RunCase):
    def surface(self, *arguments):
        """The vertices, and the triangles' indices."""
        self.numbers = self.run_json("surface", *arguments, "-o", "out.ply")
        vertices, faces = mesh_files.read_written_ply((self.folder / "out.ply").read_bytes())
        positions = np.stack([vertices[axis] for axis in "xyz"], axis=1).astype(float)
        self.assertEqual(len(np.unique(positions, axis=0)), len(positions))
        return positions, faces["vertex_indices"].astype(np.int64)

    def open_edges(self, faces):
        """Fails where two triangles run along an edge the same way."""
        starts, ends = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
        self.assertEqual(len(np.unique(starts << 32 | ends)), faces.size)
        return starts[~np.isin(starts << 32 | ends, ends << 32 | starts)]

    def enclosed(self, positions, faces):
        self.assertEqual(len(self.open_edges(faces)), 0)
        volume = np.linalg.det(positions[faces]).sum() / 6
        self.assertAlmostEqual(self.numbers["volume_mm3"] / volume, 1, 5)
        return volume

    def test_a_ball_in_a_mirrored_volume(self):
        radii = np.linalg.norm(np.indices((24, 24, 24)) - 11.5, axis=0).astype("f4")
        self.write("a.nrrd", volume_files.nrrd((-radii).tobytes(), type="float", sizes="24 24 24",
                                               space_directions="(-2,0,0) (0,2,0) (0,0,2)",
                                               space="RAS", space_origin="(33,-23,-23)"))
        positions, faces = self.surface("a.nrrd", "--threshold", -10)
        self.assert_near(np.linalg.norm(positions - (10, 0, 0), axis=1), 20, 0.1)
        self.assertAlmostEqual(self.enclosed(positions, faces) / (4 / 3 * np.pi * 20**3), 1, delta=0.01)

    def test_noise_is_closed_also_at_the_border_on_any_threads(self):
        self.write("a.nii", volume_files.nifti(volume_files.voxels(shape=(14, 13, 12))))
        positions, faces = self.surface("a.nii", "--threshold", 60, "--threads", 1)
        self.assertGreater(self.enclosed(positions, faces), 0.4 * 14 * 13 * 12)
        self.assert_near(np.ptp(positions, axis=0), (12, 13, 14))
        self.assert_same(self.surface("a.nii", "--threshold", 60, "--threads", 3)[1], faces)
        self.assert_refused("no voxel reaches", "surface", "a.nii", "--threshold", 500, "-o", "new.ply")

    def test_a_mask_is_cut_half_way(self):
        self.write("a.nii", volume_files.nifti(np.pad(np.ones((6, 5, 4), "u1"), 3)))
        self.assert_near(np.ptp(self.surface("a.nii")[0], axis=0), (4, 5, 6))

    def test_terrain_has_no_seams_and_leaves_a_gap_open(self):
        points = scattered(70000, slope, side=60)
        points = points[np.hypot(points[:, 0], points[:, 1]) > 6]
        trees = np.arange(len(points)) % 50 == 0
        points[trees, 2] += 9
        options = "--cell", 0.75, "--max-gap", 3
        self.cloud("a.las", points, code=np.where(trees, 5, 2))
        positions, faces = self.surface("a.las", *options, "--threads", 1)
        local = positions - PLACE
        self.assert_near(local[:, 2], slope(local[:, 0], local[:, 1]), 6e-4)
        rim = local[self.open_edges(faces), :2]
        radii = np.linalg.norm(rim, axis=1)
        self.assertTrue(((abs(rim).max(axis=1) > 28.4) | ((radii > 5.7) & (radii < 7.2))).all())
        self.assertLess(radii.min(), 7)
        sides = local[faces[:, 1:]] - local[faces[:, :1]]
        self.assert_near(np.cross(sides[:, 0], sides[:, 1])[:, 2], 0.75**2)
        self.assert_same(self.surface("a.las", *options, "--threads", 3)[1], faces)

    def test_terrain_in_feet(self):
        self.cloud("a.las", scattered(500, slope), FOOT, code=2)
        local = self.surface("a.las", "--cell", 2)[0] * FOOT - PLACE
        self.assert_near(local[:, 2], slope(local[:, 0], local[:, 1]), 1e-3)
        self.assert_near(local[:, :2], 2 * np.round(local[:, :2] / 2), 1e-6)

    def test_refusals(self):
        start = "surface", self.cloud("a.las", scattered(500, slope))
        self.assert_refused("no terrain", *start, "-o", "out.ply")
        self.assert_refused("must end in .ply, .obj or .stl", "surface", "none.las", "-o", "out.laz",
                            status=USAGE)
        self.assert_refused("must be the last step", *start, "--then", "normals", status=USAGE)


class Products(RunCase):
    def test_a_cloud_lines_and_a_raster_come_back_in_the_coordinates_of_the_input(self):
        self.environment.update(CC="cc")
        source = self.read(self.cloud("a.las", scattered(50, slope), FOOT)).world
        for name, output in ("raised", "out.laz"), ("diagonal", "out.geojson"), ("steps", "out.tif"):
            self.stippel("run", f"{ROOT}/tests/plugins/products.c:{name}", "a.las", "-o", output)
        cloud = self.read("out.laz")
        self.assert_near(cloud.world, source + (0, 0, 10))
        self.assertIn(f'"EPSG","{FEET}"'.encode(), cloud.payload((b"LASF_Projection", 2112)))

        lines = json.loads((self.folder / "out.geojson").read_bytes())
        self.assertEqual(lines["crs"]["properties"]["name"], f"urn:ogc:def:crs:EPSG::{FEET}")
        [line] = lines["features"]
        self.assertEqual(line["properties"], {"points": 50})
        self.assert_near(line["geometry"]["coordinates"], [source.min(axis=0), source.max(axis=0)], 1e-5)

        with Image.open(self.folder / "out.tif") as raster:
            self.assert_near(np.array(raster), [[20, np.nan], [10, 5]], 1e-5)
            scale, tie_point, keys, no_data = (raster.tag_v2[tag] for tag in (33550, 33922, 34735, 42113))
        self.assert_near([*scale[:2], *tie_point[3:5]], [10, 10, -30, 220])
        self.assertIn([3072, 0, 1, FEET], np.reshape(keys, (-1, 4)).tolist())
        self.assertEqual(no_data, "nan")
