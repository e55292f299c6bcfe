"""The cache changes nothing but speed."""
import functools
import json
import os
import shutil
import signal

import numpy as np

from support import USAGE, Case, interrupting, las, laz, nginx, pictures, too_slow_when_sanitized

POINTS = 2_000_000  # the fewest that are cached


def records():
    """Regular, and so quick to decode."""
    row, column = np.divmod(np.arange(POINTS), 2000)
    positions = np.stack([column / 20 - 50, row / 10 - 50, np.sin(row / 50)], axis=1)
    return las.points(positions, 2, code=2 + row // 100 % 2, intensity=row * 4, user_data=column // 10,
                      rgb=np.stack([column // 50 * 1500, row * 60, row * 30], axis=1))


@functools.cache
def scan():
    return laz.File(records()).content


class Cache(Case):
    uncached = None

    def setUp(self):
        super().setUp()
        self.write("a.laz", scan())
        if Cache.uncached is None:
            Cache.uncached = self.render("a.laz", env={"STIPPEL_CACHE_SIZE": "0"})
            self.assertEqual(self.stored(), [])

    def stored(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())

    def sources(self):
        entries = json.loads(self.stippel("cache", "--json").stdout)["entries"]
        return [os.path.basename(entry["source"]) for entry in entries]

    def assert_usual_picture(self, name="a.laz", **options):
        self.assert_same_picture(self.render(name, **options), self.uncached)

    def test_it_is_made_shown_and_cleared(self):
        self.assert_usual_picture()
        entry, = self.stored()
        made = entry.stat()
        self.assert_usual_picture(self.folder / "a.laz")
        self.assertEqual([path.stat().st_mtime_ns for path in self.stored()], [made.st_mtime_ns])
        listed = json.loads(self.stippel("cache", "--json").stdout)
        self.assertEqual((listed["bytes"], listed["entries"][0]["points"]), (made.st_size, POINTS))
        self.assertRegex(self.stippel("cache").stdout, r"1 file, .*\n.*a\.laz")
        foreign = entry.with_name("notes.txt")
        foreign.write_text("not stippel's")
        self.stippel("cache", "purge", status=USAGE)
        self.assertIn("0 files", self.stippel("cache", "clear").stdout)
        self.assertEqual(self.stored(), [foreign])

    @too_slow_when_sanitized
    def test_other_colours_filters_and_views_are_the_same_from_it(self):
        self.render("a.laz", "--color", "height")
        for arguments in (("--color", "user_data", "--where", "intensity > 1000 && class == 2"),
                          pictures.camera((10, 5, 12), (12, 9, 0))):
            self.assert_same_picture(self.render("a.laz", *arguments),
                                     self.render("a.laz", *arguments, env={"STIPPEL_CACHE_SIZE": "0"}))

    def test_a_second_opening_reads_little_of_the_source(self):
        server = nginx.Server(self)
        url = server.url("a.laz?token=sesame", "me:hunter2@")
        self.assert_usual_picture(url)
        self.assertGreater(sum(request.size for request in server.take_requests()), len(scan()) * 0.9)
        self.assert_usual_picture(url)
        self.assertLess(sum(request.size for request in server.take_requests()), len(scan()) / 2)
        self.assertNotRegex(self.stored()[0].read_bytes(), b"sesame|hunter2")

    def test_a_small_file_is_not_worth_it(self):
        self.render(self.write("small.laz", laz.File(las.hills(5000)).content))
        self.assertEqual(self.stored(), [])

    def test_a_damaged_entry(self):
        self.render("a.laz")
        entry, = self.stored()
        whole = entry.read_bytes()
        quarter = len(whole) // 4
        for name, content in {"empty": b"", "cut": whole[:-quarter],
                              "start": whole[:16] + bytes(64) + whole[80:],
                              "middle": whole[:quarter] + b"\x55" * (2 * quarter) + whole[3 * quarter:],
                              "end": whole[:-500] + b"\xff" * 500}.items():
            with self.subTest(name):
                entry.write_bytes(content)
                self.assert_usual_picture()

    def test_a_cache_that_cannot_be_written(self):
        self.assert_usual_picture(preexec_fn=interrupting.disk_full_after(300_000))
        self.assertEqual(self.stored(), [])
        self.assert_usual_picture(env={"XDG_CACHE_HOME": str(self.folder / "a.laz")})

    @too_slow_when_sanitized
    def test_a_change_that_keeps_size_and_date_is_noticed(self):
        self.render(self.write("a.laz", scan().ljust(2 * len(scan()), b"\0")))
        before = (self.folder / "a.laz").stat()
        other = records()
        other["rgb"][:, 1:] = 0
        self.write("a.laz", laz.File(other).content.ljust(before.st_size, b"\0"))
        os.utime(self.folder / "a.laz", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual((self.folder / "a.laz").stat().st_size, before.st_size)
        picture = self.render("a.laz", "--bare")
        self.assertEqual(picture[..., :3].any(axis=(0, 1)).tolist(), [True, False, False])
        self.assertEqual(self.sources(), ["a.laz"])

    @too_slow_when_sanitized
    def test_the_limit_evicts_what_was_used_longest_ago(self):
        self.render("a.laz")
        size = self.stored()[0].stat().st_size
        self.environment["STIPPEL_CACHE_SIZE"] = str(size * 29 // 10)
        for name in "b.laz", "c.laz":
            shutil.copy(self.folder / "a.laz", self.folder / name)
        for name in "b.laz", "a.laz", "c.laz":
            self.render(name)
        self.assertEqual(self.sources(), ["c.laz", "a.laz"])
        self.stippel("cache", "clear")
        self.assert_usual_picture(env={"STIPPEL_CACHE_SIZE": str(size // 2)})
        self.assertEqual(self.stored(), [])

    def start_render(self, output):
        return interrupting.start(self, "render", "a.laz", "--size", pictures.SIZE, "--backend", "cpu", "-o",
                                  output)

    @too_slow_when_sanitized
    def test_a_kill_while_it_is_written(self):
        status = interrupting.signal_while_writing(self.start_render("never.png"), self.cache, signal.SIGKILL)
        self.assertEqual((status, self.stored()), (-signal.SIGKILL, []))
        self.assert_usual_picture()
        self.assertEqual(self.sources(), ["a.laz"])

    @too_slow_when_sanitized
    def test_processes_at_once(self):
        for name, process in [(name, self.start_render(name)) for name in ("1.png", "2.png")]:
            self.assertEqual(process.wait(), 0)
            self.assert_same_picture(pictures.read(self.folder / name), self.uncached)
        self.assertEqual(self.sources(), ["a.laz"])
        self.assert_usual_picture()
