"""Where points land in the picture, and which of them show."""
import json

import numpy as np

from support import Case, las, pictures
from support.pictures import BLUE, GREEN, HEIGHT, PLAIN, RED, WIDTH, from_above, under_pixel


class Projection(Case):
    def draw(self, positions, colors, *arguments, offset=(0, 0, 0)):
        self.write("a.las", las.file(las.points(positions, rgb=np.multiply(colors, 257)), offset=offset))
        return pictures.drawn(self.render("a.las", *PLAIN, "--color", "rgb", *from_above(offset), *arguments))

    def test_orthographic(self):
        pixels = {(0, 0): RED, (WIDTH - 1, HEIGHT - 1): GREEN, (200, 30): BLUE}
        positions = [under_pixel(x, y, z) for (x, y), z in zip(pixels, (0, 50, -900))]
        self.assertEqual(self.draw(positions, list(pixels.values()), "--ortho"), pixels)

    def test_perspective(self):
        """From 100 above, what is at height 50 is twice as far from the middle, and at -100 half as far."""
        positions = [(20.5, 10.5, 0), (20.25, 10.25, 50), (21, 11, -100)]
        self.assertEqual(self.draw(positions, [RED, GREEN, BLUE]),
                         {(180, 89): RED, (200, 79): GREEN, (170, 94): BLUE})

    def test_points_behind_or_beside_the_camera_do_not_show(self):
        positions = [under_pixel(9, 9), (5, 5, 150), (0, 0, 100), under_pixel(-1, 50), under_pixel(WIDTH, 50),
                     under_pixel(50, -1), under_pixel(50, HEIGHT), (1e6, 0, 99.999)]
        self.assertEqual(self.draw(positions, [RED] + [GREEN] * 7), {(9, 9): RED})

    def test_the_nearest_point_wins_in_any_order(self):
        for heights, colors in ((1, 2, 1.5), (RED, GREEN, RED)), ((2, -5, 1.99), (GREEN, RED, RED)):
            positions = [under_pixel(70, 80, z) for z in heights]
            self.assertEqual(self.draw(positions, colors, "--ortho"), {(70, 80): GREEN})

    def test_layers_hide_each_other_by_depth(self):
        for name, z, color in ("high.las", 5, GREEN), ("low.las", 0, RED):
            records = las.points([under_pixel(7, 8), under_pixel(20 + z, 8)],
                                 rgb=[np.multiply(color, 257), (0, 0, 65535)])
            self.write(name, las.file(records, offset=(0, 0, z)))
        for names in ("high.las", "low.las"), ("low.las", "high.las"):
            picture = self.render(*names, *PLAIN, "--color", "rgb", *from_above(), "--ortho")
            self.assertEqual(pictures.drawn(picture), {(7, 8): GREEN, (20, 8): BLUE, (25, 8): BLUE})

    def test_point_size(self):
        for size in 2, 5, 16:
            pixels = np.array(list(self.draw([under_pixel(100, 60)], [RED], "--point-size", size)))
            self.assertEqual((np.ptp(pixels, axis=0) + 1).tolist(), [size, size])
            np.testing.assert_allclose(pixels.mean(axis=0), (100, 60), atol=0.5)

    def test_millimetres_stay_apart_at_map_coordinates(self):
        """A float steps by half a metre there, whether the size is in the offset or in the integers."""
        place = np.array([700000, 2100000, 300])
        patch = las.grid(0.1, 0.002) + 0.001
        pictures_of = []
        for shift, offset in (0 * place, 0 * place), (0 * place, place), (place, 0 * place):
            self.write("a.las", las.file(las.points(patch + shift), offset=offset))
            target = shift + offset + 0.0005
            pictures_of.append(self.render("a.las", *PLAIN, *pictures.camera(target + (0, 0, 0.1), target),
                                           "--fov", 90, "--ortho"))
        self.assertEqual(pictures.covered(pictures_of[0]).sum(), len(patch))
        for picture in pictures_of[1:]:
            self.assert_same_picture(picture, pictures_of[0])

    def test_culling_skips_what_is_out_of_view_and_nothing_else(self):
        positions = las.grid(700, 1) + (0.5, 0.5, 0)
        self.write("a.las", las.file(las.points(positions, 0)))
        arguments = "a.las", *PLAIN, *from_above(), "--all-points"
        for projection in (), ("--ortho",):
            self.assertTrue(pictures.covered(self.render(*arguments, *projection)).all())
        timings = json.loads(self.stippel("render", *arguments, "--size", pictures.SIZE, "--timings").stdout)
        self.assertLess(timings["points_drawn"], len(positions) / 2)


class Framing(Case):
    def test_every_view_fills_the_picture_and_cuts_nothing_off(self):
        box = np.random.default_rng(1).uniform(0, (60, 40, 20), (20000, 3))
        self.write("a.las", las.file(las.points(box)))
        for view in "top", "bottom", "front", "back", "left", "right", "iso":
            for projection in (), ("--ortho",):
                with self.subTest(view=view, projection=projection):
                    filled = max(pictures.extent(self.render("a.las", *PLAIN, "--view", view, *projection)))
                    self.assertTrue(0.8 < filled < 1, filled)

    def test_strays_do_not_spoil_it(self):
        strays = las.points([(90000, 0, 0), (0, -70000, 10), (3, 3, 50000)])
        records = las.hills(60000)
        self.write("clean.las", las.file(records))
        self.write("strays.las", las.file(np.concatenate([strays[:1], records, strays[1:]])))
        clean, spoilt = (self.render(name, "--bare", "--color", "height")
                         for name in ("clean.las", "strays.las"))
        self.assertAlmostEqual(pictures.covered(spoilt).mean(), pictures.covered(clean).mean(), delta=0.05)
        self.assertGreater(pictures.color_count(spoilt), pictures.color_count(clean) / 2)

    def test_the_headers_bounds_change_nothing(self):
        good = las.file(las.hills(5000))
        self.write("wrong.las", las.patched(good, las.BOUNDS, "6d", 1, 0, 1, 0, 1, 0))
        self.assert_same_picture(self.render("wrong.las"), self.render(self.write("good.las", good)))

    def test_one_point_or_none(self):
        self.write("one.las", las.file(las.points([(5, 5, 5)])))
        self.write("none.las", las.file(las.points([])))
        (x, y), = pictures.drawn(self.render("none.las", "one.las", *PLAIN))
        np.testing.assert_allclose((x, y), (WIDTH / 2, HEIGHT / 2), atol=1)
        self.assertFalse(pictures.covered(self.render("none.las", *PLAIN)).any())

    def test_surfaces_look_closed_by_default(self):
        for step in 0.25, 2, 5:
            with self.subTest(step=step):
                self.write("a.las", las.file(las.points(las.grid(150, step), 0)))
                inside = pictures.covered(self.render("a.las", "--bare", *from_above()))[35:165, 95:225]
                self.assertGreater(inside.mean(), 0.99)


class Turntable(Case):
    def test_frames_go_around_the_target(self):
        self.write("a.las", las.file(las.hills(3000)))
        self.stippel("render", "a.las", *PLAIN, "--size", pictures.SIZE, "--backend", "cpu", "--turntable", 4,
                     *pictures.camera((0, -200, 90), (0, 0, 0)), "-o", "turn.png")
        self.assertEqual(sorted(self.files()), ["a.las", *(f"turn-000{i}.png" for i in range(4))])
        for i, (x, y) in enumerate([(0, -200), (200, 0), (0, 200), (-200, 0)]):
            still = self.render("a.las", *PLAIN, *pictures.camera((x, y, 90), (0, 0, 0)))
            self.assertLess(pictures.changed_share(pictures.read(self.folder / f"turn-000{i}.png"), still),
                            0.001)

    def test_without_an_output_frames_are_dropped(self):
        self.write("a.las", las.file(las.hills(3000)))
        result = self.stippel("render", "a.las", "--size", pictures.SIZE, "--turntable", 2, "--timings")
        self.assertLessEqual({"first_picture_s", "complete_s", "frame_ms"}, set(json.loads(result.stdout)))
        self.assertEqual(list(self.files()), ["a.las"])
