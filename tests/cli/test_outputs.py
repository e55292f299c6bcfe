"""An existing file is replaced only by a complete one, and never when it is an input."""
import os
import resource
import signal

from support import FAILED, USAGE, Case, las, pictures


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))


class Outputs(Case):
    def setUp(self):
        super().setUp()
        self.write("a.las", las.file(las.hills(5000)))
        self.write("old.png", b"precious")

    def render_to(self, source, output, **options):
        return self.stippel("render", source, "--size", pictures.SIZE, "-o", output, **options)

    def assert_harmless(self, source, output, status, **options):
        before = self.files()
        message = self.render_to(source, output, status=status, **options).stderr
        self.assertEqual(self.files(), before)
        return message

    def test_success_replaces_the_file_and_keeps_its_mode(self):
        (self.folder / "old.png").chmod(0o640)
        self.render_to("a.las", "old.png")
        self.assertEqual(pictures.read(self.folder / "old.png").shape, (pictures.HEIGHT, pictures.WIDTH, 4))
        self.assertEqual((self.folder / "old.png").stat().st_mode & 0o777, 0o640)
        self.assertEqual(sorted(self.files()), ["a.las", "old.png"])

    def test_a_link_is_written_through(self):
        (self.folder / "link.png").symlink_to("old.png")
        self.render_to("a.las", "link.png")
        self.assertTrue((self.folder / "link.png").is_symlink())
        self.assertTrue(self.files()["old.png"].startswith(b"\x89PNG"))

    def test_a_bad_input(self):
        self.assert_harmless(self.write("bad.las", b"LASF and no more"), "old.png", FAILED)

    def test_a_write_that_fails_halfway(self):
        self.assertIn("old.png", self.assert_harmless("a.las", "old.png", FAILED, preexec_fn=limit_file_size))

    def test_an_input_under_any_name(self):
        os.link(self.folder / "a.las", self.folder / "hard.png")
        (self.folder / "soft.png").symlink_to("a.las")
        for source, output in ("hard.png", "./hard.png"), ("a.las", "hard.png"), (".", "soft.png"):
            self.assertIn("one of the inputs", self.assert_harmless(source, output, USAGE))

    def test_places_that_cannot_hold_a_picture(self):
        (self.folder / "folder.png").mkdir()
        os.mkfifo(self.folder / "pipe.png")
        for output in "absent/a.png", "folder.png", "pipe.png":
            self.assertIn(output, self.assert_harmless("a.las", output, FAILED))
