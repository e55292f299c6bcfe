"""Folders, files in no order, and clouds larger than memory."""
import functools
import json
import os
import resource
import shutil
import unittest
from pathlib import Path

import numpy as np

from support import (FAILED, SANITIZED, USAGE, interrupting, las, needs_own_disk, pictures,
                     too_slow_when_sanitized, with_own_disk, written)

POINTS = 4_200_000  # enough to be sorted
CLOSE = pictures.camera((10, 5, 9), (12, 9, 0))
NO_CACHE = {"STIPPEL_CACHE_SIZE": "0"}


@functools.cache
def ordered():
    return las.hills(POINTS)


@functools.cache
def shuffled():
    return np.random.default_rng(1).permutation(ordered().view("V36")).view(ordered().dtype)


class Folders(written.ConvertCase):
    def test_a_folder_is_one_cloud_with_one_colour_scale(self):
        records = las.points(las.grid(100, 1))
        records["xyz"][:, 2] = records["xyz"][:, 0] // 4
        records["intensity"] = records["xyz"][:, 1] // 100 + 500
        self.write("whole.las", las.file(records))
        for index, part in enumerate(np.array_split(records, 300)):
            self.write(f"tiles/{index % 3}/{index}.las", las.file(part))
        self.write("tiles/readme.txt", b"no points")
        for color in "height", "intensity":
            view = *pictures.from_above((0.3, 0.3, 0)), "--ortho", *pictures.PLAIN, "--color", color
            whole = self.render("whole.las", *view)
            self.assertGreater(pictures.color_count(whole), 50)
            self.assertEqual(pictures.changed_share(self.render("tiles", *view), whole, tolerance=6), 0)

    def test_more_tiles_than_files_may_be_open(self):
        records = las.hills(3000)
        for index, part in enumerate(np.array_split(records, 300)):
            self.write(f"tiles/{index:03}.las", las.file(part))
        few_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))}
        self.assert_same(self.convert("tiles", **few_files).records, records)
        self.assert_same_picture(self.render("tiles", **few_files), self.render("tiles"))


class Unordered(written.ConvertCase):
    def setUp(self):
        super().setUp()
        self.write("a.las", las.file(shuffled()))

    @too_slow_when_sanitized
    def test_the_picture_is_the_same_for_any_threads_memory_and_cache(self):
        for view in (), CLOSE:
            with self.subTest(view=view):
                first = self.render("a.las", *view)
                self.assert_same_picture(self.render("a.las", *view, "--threads", 1), first)
                self.assert_same_picture(self.render("a.las", *view, "--threads", 3, "--memory", "64M",
                                                     env=NO_CACHE), first)
        entry, = json.loads(self.stippel("cache", "--json").stdout)["entries"]
        self.assertEqual(entry["points"], POINTS)

    def test_the_sorted_copy_has_every_point_and_survives_damage(self):
        view = *CLOSE, *pictures.PLAIN, "--all-points", "--color", "height", "--range", "-4,10"
        wanted = self.render(self.write("ordered.las", las.file(ordered())), *view)
        self.assert_same_picture(self.render("a.las", *view), wanted)
        entry, = self.cache.rglob("*.blocks")
        with open(entry, "r+b") as file:
            file.seek(entry.stat().st_size // 10)
            file.write(bytes(entry.stat().st_size * 8 // 10))
        self.assert_same_picture(self.render("a.las", *view), wanted)

    def test_without_room_to_sort_it_is_still_drawn(self):
        picture = self.render("a.las", "--bare", "--memory", "64M",
                              preexec_fn=interrupting.disk_full_after(1 << 20))
        self.assertGreater(pictures.covered(picture).mean(), 0.1)

    def test_scratch_space(self):
        arguments, scratch = ("convert", "a.las", "--memory", "64M", "-o",
                              "out.copc.laz"), self.folder / "scratch"
        self.assertIn("scratch", self.stippel(*arguments, "--scratch", scratch, status=USAGE).stderr)
        scratch.mkdir()
        full = self.stippel(*arguments, "--scratch", scratch, status=FAILED,
                            preexec_fn=interrupting.disk_full_after(1 << 20))
        self.assertIn(f"scratch space in {scratch}", full.stderr)
        self.assertEqual((sorted(os.listdir(self.folder)), os.listdir(scratch)), (["a.las", "scratch"], []))


class Scratch(written.ConvertCase):
    def test_too_little_room_is_found_before_the_work(self):
        # A hole in a file takes no room, however many points it stands for.
        count = 2 * shutil.disk_usage(self.folder).total // 36
        header = las.patched(las.file(las.hills(10)), las.COUNT, "Q", count)
        os.truncate(self.folder / self.write("huge.las", header), len(header) + count * 36)
        # Should the check be lost, the limit keeps this test from filling the disk.
        result = self.stippel("convert", "huge.las", "--scratch", ".", "-o", "out.copc.laz", status=FAILED,
                              preexec_fn=interrupting.disk_full_after(1 << 20))
        self.assertRegex(result.stderr, "needs .* of scratch space, and .* is free")


class LittleMemory(written.ConvertCase):
    def setUp(self):
        super().setUp()
        self.write("a.las", las.file(ordered()))

    def test_the_picture_is_the_same(self):
        for view in (), CLOSE, ("--all-points",):
            with self.subTest(view=view):
                self.assert_same_picture(self.render("a.las", *view, "--memory", "64M"),
                                         self.render("a.las", *view))

    @unittest.skipIf(SANITIZED, "the sanitizer's own memory would count")
    def test_the_peak_stays_near_the_limit(self):
        twice = "a.las", self.write("b.las", las.file(shuffled()))
        for command in (("render", "--backend", "cpu", "--size", pictures.SIZE, "--all-points", "-o",
                         "out.png"),
                        ("convert", "-o", "out.laz"), ("convert", "-o", "out.copc.laz"),
                        ("convert", "--tile", 20, "-o", "tile.las")):
            with self.subTest(command=command):
                self.assertLess(self.peak_mebibytes(*command, *twice, "--memory", "96M", "--threads", 2),
                                96 * 1.25)
        self.assertEqual(self.info("out.copc.laz", "--stats")["classes"],
                         self.info("out.laz", "--stats")["classes"])

    @unittest.skipIf(SANITIZED, "the sanitizer's own memory would count")
    @needs_own_disk
    def test_the_default_is_half_of_a_containers_limit(self):
        command = "render", *["a.las"] * 3, "--backend", "cpu", "--size", "64x64", "--all-points", "--timings"
        self.assertGreater(self.peak_mebibytes(*command), 96 * 1.25)
        groups = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
        for name, file in ("", "{}/memory.max"), ("memory", "memory{}/memory.limit_in_bytes"):
            if name in groups:
                path = Path("/sys/fs/cgroup/" + file.format(groups[name]))
                limited = with_own_disk("/sys/fs/cgroup", "64k",
                                        f"mkdir -p '{path.parent}' && echo {192 << 20} > '{path}'")
                self.assertLess(self.peak_mebibytes(*command, within=limited), 96 * 1.25, name)
