"""A conversion that does not finish leaves nothing behind, and harms nothing."""
import os
import signal

from support import BUILD, FAILED, USAGE, interrupting, las, needs_own_disk, with_own_disk, written

OUTPUTS = "old.las", "old.laz", "old.copc.laz"


class Safety(written.ConvertCase):
    def setUp(self):
        super().setUp()
        self.write("a.las", las.file(las.hills(60000)))
        for name in OUTPUTS:
            self.write(f"out/{name}", b"precious")

    def test_a_full_disk(self):
        for name in *OUTPUTS, "new.laz":
            size = len(self.convert("a.las", to=f"whole-{name}").content)
            for room in 100, size // 2, size - 1:
                with self.subTest(name=name, room=room):
                    self.assertIn("too large", self.refused("a.las", to=f"out/{name}",
                                                            preexec_fn=interrupting.disk_full_after(room)))

    @needs_own_disk
    def test_a_file_system_that_fills_up(self):
        for name in OUTPUTS:
            script = f'"$@"; status=$?; ls -A out; cat out/{name}; exit $status'
            result = self.execute(*with_own_disk("out", "64k", f"echo precious > out/{name}"), "sh", "-c",
                                  script, "sh", BUILD / "stippel", "convert", "a.las", "-o", f"out/{name}",
                                  status=FAILED)
            self.assertIn(f"out/{name}: cannot write: No space left", result.stderr)
            self.assertEqual(result.stdout.decode().split(), [name, "precious"])

    def test_a_full_disk_while_tiling(self):
        self.assertIn("too large", self.refused("a.las", "--tile", 50, to="out/tile.las",
                                                preexec_fn=interrupting.disk_full_after(5000)))

    def test_signals(self):
        before = self.files()
        for name in OUTPUTS:
            for number in signal.SIGINT, signal.SIGKILL:
                with self.subTest(name=name, signal=number):
                    process = interrupting.start(self, "convert", *["a.las"] * 20, "-o", f"out/{name}")
                    self.assertNotEqual(interrupting.signal_while_writing(process, self.folder / "out",
                                                                          number), 0)
                    self.assertTrue(self.files() == before, sorted(self.files()))

    def test_an_input_under_any_name(self):
        os.link(self.folder / "a.las", self.folder / "out/hard.laz")
        (self.folder / "out/soft.las").symlink_to("../a.las")
        for output in "a.las", "out/../a.las", "out/hard.laz", "out/soft.las":
            self.assertIn("one of the inputs", self.refused("a.las", to=output, status=USAGE))
        self.write("tiles/b.las", las.file(las.hills(10)))
        self.assertIn("one of the inputs", self.refused("a.las", "tiles", to="tiles/b.las", status=USAGE))

    def test_success_replaces_the_file(self):
        names = set(self.files())
        for name in OUTPUTS:
            self.assertEqual(self.convert("a.las", to=f"out/{name}").count, 60000)
        self.assertEqual(set(self.files()), names)

    def test_a_folder_that_is_missing(self):
        self.assertIn("absent/a.laz", self.refused("a.las", to="absent/a.laz"))
