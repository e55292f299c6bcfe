"""Colours, lighting, backgrounds and overlays."""
import numpy as np

from support import Case, las, pictures
from support.pictures import PLAIN, WHITE, from_above, lightness, under_pixel

COUNT = 256
RAMP = np.arange(COUNT)


def row(z=0, **values):
    """One point for each of the first pixels of the picture's top row."""
    return las.points([under_pixel(x, 0, height) for x, height in enumerate(np.broadcast_to(z, COUNT))],
                      **values)


class Colors(Case):
    def colors(self, records, *arguments, **options):
        self.write("a.las", las.file(records, **options))
        return self.render("a.las", *PLAIN, *from_above(), "--ortho", *arguments)[0, :COUNT, :3]

    def assert_equal_colors(self, colors, expected):
        np.testing.assert_array_equal(colors, expected)

    def test_rgb_of_8_or_16_bits(self):
        rgb = np.stack([RAMP, 255 - RAMP, RAMP // 2], axis=1)
        for factor in 1, 256, 257:
            self.assert_equal_colors(self.colors(row(rgb=rgb * factor)), rgb)

    def test_the_depth_is_decided_once_for_the_file(self):
        """A chunk of dark 16-bit colours looks like 8-bit ones."""
        dark = np.tile(row(rgb=200), 200)
        bright = las.points([under_pixel(5, 5)] * 2000, rgb=65535)
        self.assertEqual(self.colors(np.concatenate([dark, bright]), "--color", "rgb").max(), 0)

    def test_one_bright_point_does_not_darken_the_rest(self):
        rgb = np.stack([RAMP, 255 - RAMP, RAMP // 2], axis=1)
        records = row(rgb=rgb)
        records["rgb"][9, 1], rgb[9, 1] = 65535, 255
        self.assert_equal_colors(self.colors(records), rgb)

    def test_range_and_frame_follow_what_a_filter_leaves(self):
        ground = las.points(las.grid(60, 0.5) @ np.array([[1, 0, 0.1], [0, 1, 0], [0, 0, 1]]), code=2)
        self.write("ground.las", las.file(ground))
        noise = las.points(las.grid(60, 2, z=400), code=18)
        self.write("noisy.las", las.file(np.concatenate([ground, noise])))
        options = "--color", "height", "--view", "front", "--ortho", *PLAIN
        expected = self.render("ground.las", *options)
        for leaving_out in ("--hide-classes", 18), ("--where", "z < 100"):
            picture = self.render("noisy.las", *options, *leaving_out)
            self.assertAlmostEqual(pictures.extent(picture)[0], pictures.extent(expected)[0], delta=0.05)
            self.assertGreater(pictures.color_count(picture), pictures.color_count(expected) / 2)

    def test_the_legend_lists_only_classes_that_pass(self):
        self.write("a.las", las.file(row(code=2 + RAMP % 5)))
        options = "a.las", "--color", "class", *from_above()
        self.assert_same_picture(self.render(*options, "--where", "class < 4"),
                                 self.render(*options, "--hide-classes", "4,5,6"))
        self.assertIn("no point", self.stippel("render", *options, "--where", "z > 9", "-o", "a.png").stderr)

    def test_the_default_is_a_field_that_varies(self):
        for field, records in [("rgb", row(RAMP / 8, rgb=RAMP[:, None] * 257, code=RAMP % 3)),
                               ("class", row(RAMP / 8, code=2 + RAMP % 5)), ("height", row(RAMP / 8))]:
            with self.subTest(field):
                self.assert_equal_colors(self.colors(records), self.colors(records, "--color", field))

    def test_any_field_takes_the_same_map_and_range(self):
        def by(field, records, low, high, **options):
            return self.colors(records, "--color", field, "--colormap", "viridis", f"--range={low},{high}",
                               **options)

        expected = by("intensity", row(intensity=2 * RAMP + 1), 0, 512)
        self.assertGreater(len(np.unique(expected, axis=0)), 200)
        self.assert_equal_colors(by("height", row((RAMP + 0.5) / 4), 0, 64), expected)
        self.assert_equal_colors(by("user_data", row(user_data=RAMP), -0.5, 255.5), expected)
        self.assert_equal_colors(by("gps_time", row(gps_time=3e8 + (RAMP + 0.5) / 256), 3e8, 3e8 + 1),
                                 expected)
        extended = np.zeros(COUNT, las.record_type(7, [("depth", "<i2")]))
        extended["xyz"], extended["depth"] = row()["xyz"], 2 * RAMP - 255
        described = las.extra_bytes(las.extra_field("depth", 4, scale=0.5, offset=1000))
        self.assert_equal_colors(by("depth", extended, 872, 1128, vlrs=[described]), expected)

    def test_a_range_clamps_and_can_be_reversed(self):
        records = row(intensity=RAMP)
        colors = self.colors(records, "--color", "intensity", "--range", "100,200")
        self.assertTrue((colors[:101] == colors[0]).all() and (colors[200:] == WHITE).all())
        self.assertTrue((np.diff(lightness(colors[100:201])) > 0).all())
        self.assert_equal_colors(self.colors(records, "--color", "intensity", "--range", "200,100")[[0, -1]],
                                 colors[[-1, 0]])

    def test_maps_rise_in_lightness_and_differ(self):
        middles = set()
        for name in "altitude", "viridis", "magma", "cividis", "gray":
            colors = self.colors(row(user_data=RAMP), "--color", "user_data", "--colormap", name, "--range",
                                 "0,256")
            self.assertTrue((np.diff(lightness(colors[::32])) > 0).all(), name)
            middles.add(tuple(colors[128]))
        self.assertEqual(len(middles), 5)

    def test_intensity_is_stretched_despite_outliers(self):
        values = 1000 + RAMP
        values[7] = 65535
        light = lightness(self.colors(row(intensity=values), "--color", "intensity"))
        self.assertGreater(light[240] - light[15], 150)

    def test_every_class_has_its_own_colour(self):
        colors = self.colors(row(code=RAMP), "--color", "class")
        self.assertEqual(len(np.unique(colors, axis=0)), COUNT)
        self.assertGreater(lightness(colors).min(), 50)

    def test_the_flags_of_old_formats_are_no_part_of_the_class(self):
        self.assert_equal_colors(self.colors(row(point_format=1, code=RAMP), "--color", "class"),
                                 self.colors(row(code=RAMP % 32), "--color", "class"))

    def test_hidden_classes_uncover_what_is_below(self):
        records = np.concatenate([row(0, code=1, rgb=(65535, 0, 0)), row(5, code=RAMP, rgb=(0, 65535, 0))])
        colors = self.colors(records, "--color", "rgb", "--hide-classes", "0,7,64,255")
        self.assertEqual(np.flatnonzero(colors[:, 0]).tolist(), [0, 7, 64, 255])


class Surroundings(Case):
    def setUp(self):
        super().setUp()
        ground, roof = las.grid(120, 0.5), las.grid(30, 0.5, z=10)
        self.write("a.las", las.file(las.points(np.concatenate([ground, roof]), rgb=(50000, 50000, 50000))))

    def test_backgrounds(self):
        for name, rgba in [("black", [0, 0, 0, 255]), ("white", [255] * 4), ("#1a2B3c", [26, 43, 60, 255]),
                           ("transparent", [0] * 4)]:
            picture = self.render("a.las", *PLAIN, *from_above(), "--color", "rgb", "--background", name)
            self.assertEqual(picture[0, 0].tolist(), rgba)
            self.assertEqual(picture[100, 160].tolist(), [195, 195, 195, 255])

    def test_eye_dome_lighting_darkens_edges_and_not_flats(self):
        light = lightness(self.render("a.las", "--bare", *from_above(), "--ortho", "--color", "rgb"))[100]
        self.assertLess(light[140:150].min(), 0.8 * light[160])
        self.assertAlmostEqual(light[120], light[160], delta=2)

    def test_overlays_show_on_either_background_unless_bare(self):
        for background in "black", "white":
            arguments = "a.las", "--size", "640x400", "--color", "height", "--background", background
            dressed, bare = self.render(*arguments), self.render(*arguments, "--bare")
            self.assertTrue(0.002 < pictures.changed_share(dressed, bare, tolerance=60) < 0.2)

    def test_sizes(self):
        for width, height in (1, 1), (3, 501), (1031, 2):
            self.assertEqual(self.render("a.las", "--size", f"{width}x{height}").shape, (height, width, 4))
        self.stippel("render", "a.las", "-o", "default.png")
        self.assertEqual(pictures.read(self.folder / "default.png").shape, (1080, 1920, 4))

    def test_the_demo_town(self):
        self.stippel("demo", "town", "--size", pictures.SIZE, "--bare", "-o", "town.png")
        picture = pictures.read(self.folder / "town.png")
        self.assertGreater(pictures.covered(picture).mean(), 0.25)
        self.assertGreater(pictures.color_count(picture), 1000)
