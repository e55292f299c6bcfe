"""The picture depends on the data and the view, and not on how it was computed."""
import json
import os
import unittest

import numpy as np

from support import SANITIZED, Case, las, laz, pictures, too_slow_when_sanitized

VIEWS = [(), ("--all-points", "--color", "height", "--ortho"),
         (*pictures.camera((-20, -30, 9), (10, 10, 0)), "--color", "intensity", "--fov", "70")]


class OnTheCpu(Case):
    def check_views(self, variants):
        self.write("a.las", las.file(las.hills(400000)))
        for view in VIEWS:
            expected = self.render("a.las", *view, "--threads", 1)
            for arguments, environment in variants:
                with self.subTest(view=view, arguments=arguments, environment=environment):
                    self.assert_same_picture(self.render("a.las", *view, *arguments, env=environment),
                                             expected)

    @too_slow_when_sanitized
    def test_threads(self):
        self.check_views([(("--threads", count), {}) for count in (2, 7)])

    def test_instruction_sets(self):
        self.check_views([((), {"STIPPEL_SIMD": level}) for level in ("baseline", "avx2")])

    def test_a_file_and_its_compressed_twin(self):
        """Colour, height and intensity each need other layers decoded."""
        records = las.hills(160000)
        self.write("a.las", las.file(records))
        self.write("a.laz", laz.File(records).content)
        for view in VIEWS:
            self.assert_same_picture(self.render("a.laz", *view), self.render("a.las", *view))

    def test_a_cache_that_cannot_be_written(self):
        self.write("a.laz", laz.File(las.hills(160000)).content)
        not_a_folder = {"XDG_CACHE_HOME": str(self.folder / self.write("file", b""))}
        self.assert_same_picture(self.render("a.laz", env=not_a_folder), self.render("a.laz"))

    def test_less_memory_than_the_points_take(self):
        tile = las.hills(500000)
        records = np.tile(tile, 10)
        records["xyz"][:, 1] += np.repeat(np.arange(10, dtype=np.int32) * 100000, len(tile))
        self.write("a.las", las.file(records))
        for view in VIEWS[:2]:
            limited = self.render("a.las", *view, "--memory", "64M")
            self.assert_same_picture(limited, self.render("a.las", *view))

    @unittest.skipIf(SANITIZED, "the sanitizers hold on to freed memory")
    def test_the_memory_limit_is_kept(self):
        """The points take 240 MB, in a file that is mostly a hole. The margin is for the program itself."""
        records, count = las.hills(1000), 20000000
        content = las.patched(las.file(records), las.COUNT, "Q", count)
        os.truncate(self.folder / self.write("a.las", content),
                    len(content) + (count - 1000) * records.itemsize)
        self.assertLess(self.peak_mebibytes("render", "a.las", "--size", pictures.SIZE, "--all-points",
                                            "--backend",
                                            "cpu", "--threads", 2, "--memory", "64M", "-o", "a.png"), 64 + 32)


class ThroughOpenGl(Case):
    """On a card where there is one, and otherwise on Mesa's llvmpipe."""

    def setUp(self):
        super().setUp()
        self.write("a.las", las.file(las.hills(120000), offset=(500000, 6000000, 0)))

    def check(self, *arguments):
        expected = self.render("a.las", "--bare", *arguments)
        self.assertGreater(pictures.color_count(expected), 1)
        # A GPU rounds differently, which moves the odd point over the edge of a pixel.
        picture = self.render("a.las", "--bare", *arguments, "--backend", "gpu")
        self.assertLess(pictures.changed_share(picture, expected, tolerance=3), 0.005)

    def test_the_defaults(self):
        self.check()

    def test_all_points_at_one_pixel(self):
        self.check(*pictures.PLAIN, "--all-points", "--ortho", "--color", "height")

    def test_large_points_from_within(self):
        self.check(*pictures.camera((499980, 5999970, 9), (500010, 6000010, 0)), "--fov", 70, "--point-size",
                   5,
                   "--color", "gps_time")

    def test_hidden_classes_on_a_transparent_background(self):
        self.check("--color", "class", "--hide-classes", "2", "--background", "transparent")

    def test_auto_never_takes_a_software_opengl(self):
        def renderer(backend):
            result = self.stippel("render", "a.las", "--size", "32x32", "--timings", "--backend", backend)
            return json.loads(result.stdout)["renderer"]

        self.assertNotEqual(renderer("gpu"), "CPU")
        self.assertNotIn("llvmpipe", renderer("auto"))
