"""First hits: cameras, depths, normals and colours, against geometry that can be worked out."""
import numpy as np
from PIL import Image

from support import FAILED, USAGE, las, pictures, scenes
from support.rays import FROM_ABOVE, HEIGHT, SIZE, WIDTH, RayCase, X, Y, floor, shape
from support.volume_files import nifti

MAP = np.array([654321.0, 5432109.0, 300.0])


def sphere_depths(origins, directions, middles, radius):
    """The nearest of them for each ray, in lengths of its direction."""
    nearest = np.full(X.shape, np.inf)
    for middle in middles:
        apart, square = middle - origins, (directions**2).sum(-1)
        along = (apart * directions).sum(-1) / square
        room = radius**2 - ((apart - directions * along[..., None])**2).sum(-1)
        nearest = np.where(room > 0, np.minimum(nearest, along - np.sqrt(np.abs(room) / square)), nearest)
    return np.where(np.isinf(nearest), np.nan, nearest)


def grid_rays(start, end, distance):
    """Straight down, from grids of those sizes."""
    shares = np.stack([X / WIDTH, Y / HEIGHT], -1)
    return (np.dstack([shares * start, np.full_like(X, distance)]),
            np.dstack([shares * np.subtract(end, start) / distance, np.full_like(X, -1)]))


class Casting(RayCase):
    def test_each_kind_of_camera_meets_a_large_sphere_exactly_at_map_coordinates(self):
        self.scene(shape("sphere", MAP - (0, 0, 100), 200))
        view = *pictures.camera(MAP + (0, 0, 20), MAP), "--fov", 90
        for options, start, end in (((), (0, 0), (64, 40)), (("--ortho",), (64, 40), (64, 40)),
                                    (("--grids", "30,5,30,5"), (30, 5), (30, 5)),
                                    (("--grids", "9,50,70,3"), (9, 50), (70, 3))):
            np.testing.assert_allclose(self.depths("a.stippel", *view, *options),
                                       sphere_depths(*grid_rays(start, end, 20), [(0, 0, -100)], 100), rtol=0,
                                       atol=5e-5)

    def test_the_nearest_of_many_objects_wins(self):
        middles = np.random.default_rng(1).uniform((-30, -20, -10), (30, 20, 5), (150, 3))
        self.scene(*(shape("sphere", middle, 5) for middle in middles), floor())
        wanted = np.fmin(sphere_depths(*grid_rays((0, 0), (64, 40), 20), middles, 2.5), 20)
        np.testing.assert_allclose(self.depths("a.stippel", *FROM_ABOVE[:-1]), wanted, atol=1e-4)

    def test_points_are_spheres_in_any_number_of_layers_and_instruction_sets(self):
        random = np.random.default_rng(2)
        places = np.round(random.uniform((-30, -20, -10), (30, 20, 5), (1200, 3)), 2)
        places[:40] = places[0]
        wanted = sphere_depths(*grid_rays((0, 0), (64, 40), 20), places, 0.7)
        view = *pictures.camera(MAP + (0, 0, 20), MAP), "--fov", 90, "--radius", 0.7
        for layers, level in (1, "baseline"), (1, "avx512"), (12, "avx2"):
            names = [self.write(f"{i}.las", las.file(las.points(places[i::layers]), offset=MAP))
                     for i in range(layers)]
            self.scene(*({"file": name} for name in names))
            found = self.depths("a.stippel", *view, env={"STIPPEL_SIMD": level})
            self.assertGreater(np.isclose(found, wanted, rtol=0, atol=5e-3, equal_nan=True).mean(), 0.998)

    def test_every_point_of_overlapping_blocks_is_in_the_tree(self):
        places = np.random.default_rng(3).permutation(las.grid(319, 1))
        records = las.points(places, code=np.where(places[:, 0] > 0, 2, 6))
        self.write("a.las", las.file(records))
        view = *pictures.camera((0, 0, 160),
                                (0, 0, 0)), "--fov", 90, "--ortho", "--size", "320x320", "--radius", 0.2
        np.testing.assert_allclose(self.depths("a.las", *view), 159.8, atol=1e-3)
        for hiding in ("--where", "class == 2"), ("--hide-classes", 6):
            shown = np.isfinite(self.depths("a.las", *view, *hiding))
            self.assertTrue(shown[:, 160:].all() and not shown[:, :160].any())

    def test_without_a_radius_a_depth_is_the_point_s_own_and_level_ground_has_no_step(self):
        self.write("a.las", las.file(las.points(np.vstack([las.grid(50, 0.25, 3, (-25, 0)),
                                                           las.grid(50, 0.5, 3, (25, 0))]))))
        np.testing.assert_allclose(self.depths("a.las", *FROM_ABOVE), 17, atol=1e-4)
        self.scene({"file": "a.las"}, shape("plane", (0, 0, 3.2), 200, "red"))
        picture = self.render("a.stippel", *FROM_ABOVE, "--shade", "color", "--color", "blue", "--bare")
        self.assertEqual(pictures.color_count(picture), 1)

    def test_what_has_no_depth_is_refused(self):
        self.write("a.nii", nifti(np.arange(64, dtype="u1").reshape(4, 4, 4)))
        for mode in "mip", "slices":
            result = self.stippel("render", "a.nii", "--volume-mode", mode, "--shade", "depth", "-o", "a.tif",
                                  status=USAGE)
            self.assertIn("no depth", result.stderr)

    def test_a_mesh_has_no_cracks_and_its_own_depth(self):
        vertices, faces = scenes.jittered_sheet(100, 20, 1)
        vertices[:, 2] = vertices[:, 0] / 4
        self.write("a.obj", scenes.obj(vertices + MAP, faces))
        view = *pictures.camera(MAP + (0, 0, 20), MAP), "--fov", 90, "--ortho", "--up", "z"
        np.testing.assert_allclose(self.depths("a.obj", *view), 20 - X / 4, atol=1e-4)

    def test_normals_are_numbers_or_colours(self):
        self.scene(shape("sphere", (0, 0, 0), [60, 30, 10]))
        inside = (X / 30)**2 + (Y / 15)**2 < 1
        wanted = np.dstack([X / 900, Y / 225, np.sqrt(np.abs(1 - (X / 30)**2 - (Y / 15)**2)) / 5])
        wanted /= np.linalg.norm(wanted, axis=2, keepdims=True)
        casting = "a.stippel", *FROM_ABOVE, "--shade", "normal", "--samples", 1
        np.testing.assert_allclose(self.values(*casting), wanted * inside[..., None], atol=1e-4)
        np.testing.assert_allclose(self.render(*casting, *SIZE)[..., :3],
                                   (wanted + 1) * 127.5 * inside[..., None], atol=0.6)

    def test_colours_are_those_of_the_usual_picture(self):
        texture = np.array([[[255, 0, 0], [10, 200, 30]], [[0, 0, 255], [128, 128, 128]]], "u1")
        Image.fromarray(texture.repeat(32, 0).repeat(32, 1)).save(self.folder / "a.png")
        self.write("a.las", las.file(las.points(las.grid(60, 1, 5, (110, 0)), code=6)))
        self.scene({"shape": "plane", "size": 120, "style": {"texture": "a.png", "shading": "unlit"}},
                   {"file": "a.las"},
                   {"shape": "line", "points": [[-150, 80, 9], [150, 80, 9]]},
                   {"shape": "line", "points": [[-150, 30, -9], [0, 30, -9]]})
        view = "a.stippel", *scenes.ABOVE, "--ortho", "--no-edl", "--color", "class"
        usual, cast = self.render(*view), self.render(*view, "--shade", "color", "--samples", 1)
        self.assertLess(pictures.changed_share(cast, usual, 1), 0.03)
        for x, y in (-30, 30), (30, -30), (110, 0), (0, 80), (-100, 30):
            self.assert_color(cast, x, y, pictures.color_at(usual, 160 + x, 99 - y), 0)

    def test_a_volume_has_its_surface_and_its_cut(self):
        z, y, x = np.mgrid[-20:21, -20:21, -20:21]
        self.write("a.nii", nifti((100 - np.sqrt(x * x + y * y + z * z)).astype("f4"), sform_code=1,
                                  srow=np.column_stack([np.eye(3), [-20] * 3])))
        ball, inside = sphere_depths(*grid_rays((64, 40), (64, 40), 20), [(0, 0, 0)], 15), np.hypot(X, Y) < 13
        for clipping, wanted in ((), ball), (("--clip-plane", "0,0,1,9"), np.maximum(ball, 11)):
            found = self.depths("a.nii", *FROM_ABOVE, "--threshold", 85, *clipping)
            np.testing.assert_allclose(found[inside], wanted[inside], atol=0.05)
            self.assertTrue(np.isnan(found[np.hypot(X, Y) > 15.1]).all())

    def test_depth_as_a_tiff_is_in_world_units(self):
        self.stippel("render", self.scene(shape("box", (0, 0, 0), 10.5)), *SIZE, *FROM_ABOVE, "--shade",
                     "depth", "-o", "a.tif")
        with Image.open(self.folder / "a.tif") as image:
            np.testing.assert_array_equal(image, np.where((abs(X) < 5.25) & (abs(Y) < 5.25), 14.75, np.nan))
        self.assertIn("--shade", self.stippel("render", "a.stippel", "-o", "b.tif", status=USAGE).stderr)


class ShownCamera(RayCase):
    CAMERA = {"shape": "camera", "position": [-100, 0, 0], "heading": 90, "start": [80, 80], "end": [80, 80],
              "distance": 200, "cells": [2, 1], "style": {"line-width": 3}}

    def test_its_rays_fade_to_blue_and_end_where_they_hit(self):
        wall = las.grid(30, 1)[:, [2, 0, 1]] + (0, -20, 0)
        self.write("a.las", las.file(las.points(wall)))
        for obstacle in shape("box", (5, -20, 0), [10, 30, 30], "red"), {"file": "a.las"}:
            picture = self.render(self.scene(self.CAMERA, obstacle), *scenes.ABOVE, "--ortho", "--no-edl")
            self.assert_color(picture, -95, 20, (250, 252, 255), 4)
            self.assert_color(picture, 95, 20, (65, 126, 255), 4)
            self.assert_color(picture, -10, -20, (80, 136, 255), 6)
            self.assert_color(picture, 50, -20, pictures.BLACK)

    def test_it_is_saved_whole(self):
        self.stippel("render", self.scene(self.CAMERA, shape("sphere", (0, 20, 0), 30)), "-o", "b.stippel")
        self.assert_same_picture(self.render("b.stippel", *scenes.ABOVE),
                                 self.render("a.stippel", *scenes.ABOVE))

    def test_mistakes_are_named(self):
        for mistake, cause in (({"cells": [0, 5]}, "cells"), ({"cells": [5000, 5]}, "cells"),
                               ({"distance": 0}, "distance"),
                               ({"end": [-1, 1]}, "sides"), ({"rotation": [0, 0, 0, 1]}, "not both")):
            result = self.stippel("render", self.scene({**self.CAMERA, **mistake}), "-o", "a.png",
                                  status=FAILED)
            self.assertRegex(result.stderr, f"a.stippel: .*{cause}")

    def test_the_demos(self):
        for demo in ("rays",), ("spheres", "--samples", 2), ("spheres", "--shade", "normal"):
            self.stippel("demo", *demo, "--size", "160x100", "--backend", "cpu", "-o", "a.png")
            picture = pictures.read(self.folder / "a.png")
            self.assertGreater(pictures.color_count(picture), 300)
        red, _, blue = pictures.color_at(picture, 80, 0)
        self.assertGreater(blue, red + 40)
        np.testing.assert_allclose(pictures.color_at(picture, 80, 97), (128, 128, 255), atol=3)
