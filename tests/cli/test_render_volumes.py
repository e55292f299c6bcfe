"""How volumes are drawn, judged on shapes whose pictures can be worked out, on both back ends."""
import json

import numpy as np

from support import CORPUS, USAGE, las, needs_corpus, pictures, scenes, too_slow_when_sanitized
from support.pictures import BLACK, BLUE, GREEN, RED, WHITE
from support.scenes import ABOVE, UNLIT, plate
from support.volume_files import nifti

FLAT = (*ABOVE, "--ortho")
LIGHT = ("--solid-color", "white")
RADIUS = 60


def centred(array, spacing=(1, 1, 1), **fields):
    """A NIfTI file whose middle is at the origin."""
    corner = (1 - np.array(array.shape[::-1][:3])) / 2 * spacing
    return nifti(array, sform_code=1, srow=np.column_stack([np.diag(spacing), corner]), **fields)


def places(shape, spacing):
    """The x, y and z of each voxel of such a file."""
    along = [(np.arange(count) - (count - 1) / 2) * step for count, step in zip(shape, spacing[::-1])]
    return np.meshgrid(*along, indexing="ij")[::-1]


def ball(dtype="f4", gain=1, spacing=(3, 4, 5)):
    """It is 128 at the radius, and rises by 5 for each millimetre inwards."""
    distance = np.linalg.norm(places((32, 40, 52), spacing), axis=0)
    return centred((np.clip(128 + 5 * (RADIUS - distance), 0, 255) * gain).astype(dtype), spacing)


def slab(thickness=20):
    """100 by 60 millimetres, of value 100."""
    return centred(np.full((10, 12, 20), 100, "u1"), (5, 5, thickness / 10))


class OnTheCpu(scenes.SceneCase):
    def test_a_sphere_has_its_outline_and_normals(self):
        y, x = np.mgrid[:pictures.HEIGHT, :pictures.WIDTH] + 0.5
        x, y = (x - pictures.WIDTH / 2) / RADIUS, (y - pictures.HEIGHT / 2) / RADIUS
        out = np.hypot(x, y)
        z = np.sqrt(np.maximum(1 - out**2, 0))
        lit = np.minimum(0.33 + 0.48 * np.maximum(-0.38 * x - 0.56 * y + 0.736 * z, 0) + 0.26 * z, 1) * 255
        for dtype, gain in ("f4", 1), ("u2", 250), ("i2", 100), ("f8", 1e-9), ("u1", 1):
            self.write("a.nii", ball(dtype, gain))
            picture = self.render("a.nii", *FLAT, *LIGHT, "--threshold", 128 * gain)
            covered = pictures.covered(picture)
            self.assertTrue(covered[out < 1 - 0.5 / RADIUS].all()
                            and not covered[out > 1 + 0.5 / RADIUS].any(), dtype)
            self.assertLess(np.abs(picture[..., 0] - lit)[out < 0.97].max(), 12 if dtype == "u1" else 1.5,
                            dtype)

    def test_a_slab_attenuates_by_its_thickness_at_any_step(self):
        for thickness, step, opacity in (20, 1, 0.05), (20, 0.1, 0.05), (7, 3.7, 0.2), (300, 0.6, 0.002):
            self.write("a.nii", slab(thickness))
            for mode in "composite", "xray":
                picture = self.render("a.nii", *FLAT, *LIGHT, *UNLIT, "--volume-mode", mode, "--ray-step",
                                      step,
                                      "--opacity", f"0:0,200:{2 * opacity}")
                self.assert_color(picture, 11, 7, [255 * (1 - (1 - opacity)**thickness)] * 3, 1.5)
                self.assert_spans(picture, (-50, 50), (-30, 30))

    def test_a_shell_thinner_than_a_step_has_no_bands(self):
        self.write("a.nii", ball())
        picture = self.render("a.nii", *FLAT, *LIGHT, *UNLIT, "--opacity", "126:0,126:0.5,130:0.5,130:0")
        offsets = np.arange(45) + 0.5
        crossed = 2 * 0.8 / np.sqrt(1 - (offsets / RADIUS)**2)
        np.testing.assert_allclose(picture[100, 160:205, 0], 255 * (1 - 0.5**crossed), atol=5)

    def test_light_changes_gradually_where_rays_graze(self):
        x, y, z = places((6, 20, 40), (10, 10, 10))
        self.write("a.nii", centred((100 + y / 2 + x * z / 100).astype("f4"), (10, 10, 10)))
        picture = self.render("a.nii", *FLAT, *LIGHT, "--opacity", "0:0.03,200:0.03")
        self.assertGreater(np.ptp(picture[100, 20:300, 0]), 10)
        self.assertLessEqual(np.abs(np.diff(picture[100, 20:300, 0].astype(int))).max(), 2)

    def test_a_maximum_is_the_highest_value_in_the_window(self):
        array = np.zeros((40, 40, 40), "i2")
        array[3:6, 4:12, 4:12], array[30:34, 4:20, 8:20] = 300, 800
        self.write("a.nii", centred(array, (2, 2, 2)))
        picture = self.render("a.nii", *FLAT, "--volume-mode", "mip", "--window", "0,1000")
        for x, y, gray in (-28, -24, 76), (-20, -24, 204), (-10, -10, 204), (20, 20, 0):
            self.assert_color(picture, x, y, [gray] * 3)

    def test_meshes_and_points_inside_are_dimmed_by_what_is_in_front(self):
        self.write("a.nii", slab())
        self.write("a.las", las.file(las.points(las.grid(30, 0.5) + (-30, 0, -5), rgb=(0, 65535, 0))))
        mist = {"file": "a.nii",
                "style": {"opacity-curve": "0:0.05", "solid-color": "#0000ff", "shading": "unlit"}}
        layers = [mist, {"file": "a.las"}, plate("red", 5, (20, 80, 1)),
                  plate("red", 0, (60, 10, 1), opacity=0.5)]
        for order in layers, layers[::-1]:
            picture = self.render(self.scene(*order), *FLAT, "--no-edl", "--color", "rgb", "--point-size", 2)
            self.assert_color(picture, 0, 35, RED)
            self.assert_color(picture, 0, 20, (255 * 0.95**5, 0, 255 * (1 - 0.95**5)))
            self.assert_color(picture, -35, 10, (0, 255 * 0.95**15, 255 * (1 - 0.95**15)))
            half = 0.95**10
            self.assert_color(picture, 20, 0, (127.5 * half, 0, 255 * (1 - half) * (1 + half / 2)))

    def test_two_volumes_mix_where_they_overlap(self):
        self.write("a.nii", slab())
        layers = [{"file": "a.nii", "transform": {"move": [shift, 0, 0]},
                   "style": {"opacity-curve": "0:0.03", "solid-color": color, "shading": "unlit"}}
                  for shift, color in ((-30, "#ff0000"), (30, "#0000ff"))]
        picture = self.render(self.scene(*layers), *FLAT)
        self.assert_color(picture, -60, 0, (255 * (1 - 0.97**20), 0, 0))
        self.assert_color(picture, 0, 0, np.multiply((127.5, 0, 127.5), 1 - 0.97**40))

    def test_a_box_and_a_plane_clip(self):
        self.write("a.nii", ball())
        arguments = "a.nii", *FLAT, "--threshold", 128
        self.assert_spans(self.render(*arguments, "--clip-box", "-10,40,-99,30,-20,99"), (-10, 30), (-20, 40))
        self.assert_spans(self.render(*arguments, "--clip-plane", "-2,0,0,-72"), (36, 60), (-48, 48), 1)
        cut = self.render(*arguments, *LIGHT, "--clip-plane", "0,0,1,0")
        self.assertEqual(pictures.color_count(cut[70:130, 130:190]), 1)

    def test_slices_lie_as_radiologists_have_them(self):
        x, y, z = places((30, 30, 30), (4, 4, 4))
        self.write("a.nii", centred((40 * (x > 0) + 80 * (y > 0) + 120 * (z > 0)).astype("u1"), (4, 4, 4)))
        picture = self.render("a.nii", *ABOVE, "--volume-mode", "slices", "--window", "0,255", "--crosshair",
                              "20,-20,20")
        for middle, grays in (((-80, 50), (240, 200, 160, 120)), ((80, 50), (160, 120, 40, 0)),
                              ((-80, -50), (240, 160, 120, 40))):
            for offset, gray in zip(((-15, 15), (15, 15), (-15, -15), (15, -15)), grays):
                self.assert_color(picture, *np.add(middle, offset), [gray] * 3, 1)

    def test_a_side_past_the_limit_of_textures(self):
        array = np.zeros((3, 4, 20000), "u1")
        array[..., 9980:10030] = array[..., 19990:] = 200
        self.write("a.nii", centred(array, (1, 10, 10)))
        for target, span in (0, (-20, 30)), (9900, (90, 100)):
            picture = self.render("a.nii", *pictures.from_above((target, 0, 0)), "--ortho", "--bare",
                                  "--threshold", 100)
            self.assert_spans(picture, span, (-20, 20))

    def test_colours_and_values_that_are_no_numbers(self):
        colors = np.zeros((10, 10, 20, 3), "u1")
        colors[:, :, :10], colors[:, :, 10:] = RED, GREEN
        self.write("a.nii", nifti(colors[..., 0], datatype=128,
                                  pixdim=[1, 5, 5, 5, 1, 1, 1, 1])[:352] + colors.tobytes())
        picture = self.render("a.nii", *pictures.from_above((50, 20, 0)), "--ortho", "--bare", *UNLIT,
                              "--threshold", 100)
        self.assertEqual([pictures.color_at(picture, x, 100) for x in (130, 190)], [RED, GREEN])
        array = np.full((10, 12, 20), 100, "f4")
        array[:, :, :10], array[:, 0] = np.nan, 0
        self.write("a.nii", centred(array, (5, 5, 5)))
        self.assert_spans(self.render("a.nii", *FLAT, "--threshold", 50), (0, 50), (-25, 30), 1)


@too_slow_when_sanitized
class OnTheGpu(scenes.GpuCase, OnTheCpu):
    pass


class Choices(scenes.SceneCase):
    def test_threads_and_instruction_sets(self):
        self.write("a.nii", ball("i2", 3))
        for mode in "composite", "surface", "mip":
            expected = self.render("a.nii", "--volume-mode", mode)
            self.assert_same_picture(self.render("a.nii", "--volume-mode", mode, "--threads", 5), expected)
            plain = self.render("a.nii", "--volume-mode", mode, env={"STIPPEL_SIMD": "baseline"})
            self.assertLess(pictures.changed_share(plain, expected, 2), 0.001)

    def test_a_label_map_shows_inside_its_scan_and_over_its_slices(self):
        x, y, z = places((32, 40, 52), (3, 4, 5))
        self.write("scan.nii", ball())
        left, right = (np.hypot(x - middle, np.hypot(y, z)) < 15 for middle in (-25, 25))
        self.write("labels.nii", centred((left + 7 * right).astype("u1"), (3, 4, 5)))
        for files in ("scan.nii", "labels.nii"), ("labels.nii", "scan.nii"):
            for options, middle, row, reach in ((), 160, 100, 25), (("--volume-mode", "slices"), 80, 50, 12):
                picture = self.render(*files, *FLAT, *options).astype(int)
                first, second, between = picture[row, [middle - reach, middle + reach, middle], :3]
                self.assertGreater(between.min(), 60)
                for a, b in (first, second), (first, between), (second, between):
                    self.assertGreater(np.abs(a - b).max(), 20, (files, options))

    def test_each_time_point_shows(self):
        frames = np.zeros((2, 10, 10, 20), "u1")
        frames[0, :, :, :4] = frames[1, :, :, 16:] = 200
        self.write("a.nii", centred(frames, (5, 5, 5)))
        for time, span in (0, (-50, -30)), (1, (30, 50)):
            self.assert_spans(self.render("a.nii", *FLAT, "--threshold", 100, "--time-point", time), span,
                              (-25, 25))

    def test_the_front_is_the_patients(self):
        x, y, z = places((20, 20, 20), (5, 5, 5))
        self.write("a.nii", centred((200 * ((z < 0) | (x > 0))).astype("u1"), (5, 5, 5)))
        covered = pictures.covered(self.render("a.nii", "--view", "front", "--ortho", "--bare"))
        self.assertEqual([covered[50, 120], covered[50, 200]], [True, False])

    def test_a_scene_file_keeps_the_layout_and_the_look(self):
        self.write("a.bin", ball("u1")[352:])
        options = ("a.bin", "--raw", "52x40x32:u8", "--spacing", "3,4,5", "--opacity", "90:0,200:0.3",
                   "--color-curve", "90:red,200:#00ff80",
                   "--clip-plane", "0,1,0,90", "--size", pictures.SIZE)
        self.stippel("render", *options, "-o", "a.stippel")
        self.assert_same_picture(self.render("a.stippel"), self.render(*options))
        layer = json.loads((self.folder / "a.stippel").read_text())["layers"][0]
        self.assertEqual((layer["raw"], layer["style"]["clip-plane"]), ("52x40x32:u8", [0, 1, 0, 90]))

    def test_mistakes_in_curves_and_planes_are_named(self):
        for option, value, wanted in (("--opacity", "10:0,20:2", "opacity from 0 to 1"),
                                      ("--color-curve", "10:nocolour", "a colour"),
                                      ("--clip-plane", "1,0,0", "4 numbers"),
                                      ("--threshold", "bone", "a number")):
            self.assertIn(wanted,
                          self.stippel("render", "a.nii", option, value, "-o", "a.png", status=USAGE).stderr)

    def test_maxima_are_dark_on_a_light_background(self):
        self.write("a.nii", ball())
        for background, ink in (WHITE, BLACK), (BLUE, WHITE):
            picture = self.render("a.nii", *FLAT, "--volume-mode", "mip", "--background",
                                  "#%02x%02x%02x" % background)
            self.assert_color(picture, 0, 0, ink)
            self.assert_color(picture, 120, 0, background)

    def test_strays_and_scales_leave_the_default_picture_as_it_is(self):
        distance = np.linalg.norm(places((30, 30, 30), (1, 1, 1)), axis=0)
        clean = np.clip(100 * (12 - distance), 0, 400).astype("f4")
        self.write("a.nii", centred(clean))
        expected = self.render("a.nii", "--bare")
        hot, filled = clean.copy(), np.where(distance > 14, -3.4e38, clean).astype("f4")
        hot[15, 15, 15] = 1e9
        for name, content, options in (("hot", centred(hot), ()), ("filled", centred(filled), ()),
                                       ("tiny", centred(clean, (0.002,) * 3), ()),
                                       ("dim", centred(np.stack([clean * 9, clean])), ("--time-point", 1))):
            self.write("a.nii", content)
            self.assertLess(pictures.changed_share(self.render("a.nii", "--bare", *options), expected, 40),
                            0.03, name)

    def test_both_signs_of_a_map_show(self):
        x, y, z = places((20, 20, 40), (4, 4, 4))
        left, right = (np.maximum(20 - np.hypot(x - middle, np.hypot(y, z)), 0) for middle in (-40, 40))
        self.write("a.nii", centred((right - left).astype("f4"), (4, 4, 4)))
        low, middle, high = self.render("a.nii", *FLAT)[100, [120, 160, 200]].astype(int)
        self.assertTrue(low[2] > low[0] + 50 and high[0] > high[2] + 50 and middle[:3].sum() == 0)

    def test_a_blank_picture_is_explained(self):
        self.write("a.nii", ball())
        for options, wanted in ((("--threshold", 300), "threshold; its values are from 0 to 255"),
                                (("--opacity", "300:0,400:1"), "opacity curve"),
                                (("--clip-plane", "0,0,1,-99"), "clipped away"), ((), "^$")):
            self.assertRegex(self.stippel("render", "a.nii", "--size", "8x8", *options, "-o", "a.png").stderr,
                             wanted)
        self.write("a.nii", centred(np.zeros((2, 3, 3, 3), "u1")))
        self.assertIn("0 to 1",
                      self.stippel("render", "a.nii", "--time-point", 2, "-o", "a.png", status=USAGE).stderr)

    @too_slow_when_sanitized
    def test_the_phantom_is_a_head(self):
        self.stippel("demo", "phantom", "-o", "a.nii")
        self.assertEqual(self.info("a.nii")["dims"], [512, 512, 360])
        picture = self.render("a.nii", "--bare")
        self.assertTrue(0.1 < pictures.covered(picture).mean() < 0.4 and pictures.color_count(picture) > 300)

    @needs_corpus
    def test_the_order_of_a_files_axes_makes_no_difference(self):
        for mode in "auto", "slices":
            first, *others = (self.render(CORPUS / f"volumes/nifti/orient_{axes}.nii.gz", "--volume-mode",
                                          mode) for axes in ("RAS", "LAS", "PIL"))
            for other in others:
                self.assertLess(pictures.changed_share(other, first, 3), 0.002, mode)
