"""Opening and saving, and what goes wrong with them."""
import os
import subprocess

import numpy as np
from PIL import Image

import scans
from case import PLAIN, POINTS, FileCase, WindowCase, too_slow_when_sanitized
from desktop import PATIENCE_S, wait_for, xdotool
from scans import BLUE, RED, YELLOW, area, changed_share


class Opening(FileCase):
    @too_slow_when_sanitized
    def test_the_empty_window_offers_the_demo(self):
        window = self.start(*PLAIN)
        window.find("Drop .*", "label")
        window.wait_for_state("Fit", "button", "SENSITIVE", False)
        window.click("Try the demo")
        window.find("6 Building", "check box")
        window.wait_for_picture(lambda now: len(np.unique(now)) > 100, "the town")

    @too_slow_when_sanitized
    def test_demo_option(self):
        window = self.start("--demo", "town", *PLAIN)
        window.find(".*town.*", "check box")
        self.assertTrue(wait_for(lambda: window.numbers(POINTS)[0] > 0, "points to be drawn"))

    def test_dialogs_and_recent_files(self):
        scans.write(self.folder / "tiles/a.las", scans.annex(BLUE, 30))
        scans.write(self.folder / "tiles/b.las", scans.annex(YELLOW, 60))
        window = self.start(*PLAIN)
        window.click("Open files…")
        self.answer_dialog("Open files", self.site)
        self.wait_for_colour(RED)
        window.wait_for_focus("site.las – stippel")
        xdotool("key", "ctrl+shift+o")
        self.answer_dialog("Open a folder", self.folder / "tiles")
        window.find("tiles.*", "check box")
        window.wait_for_picture(lambda now: area(now, BLUE) and area(now, YELLOW), "both tiles")
        self.finish(window)

        window = self.start(*PLAIN)
        window.click("site.las", "push button")
        self.assertEqual(area(self.wait_for_colour(RED), BLUE), 0)
        window.click("Recent files")
        window.click("tiles", "push button")
        self.wait_for_colour(BLUE)

    def test_drag_and_drop(self):
        annex = scans.write(self.folder / "bâtiment nº 1.las", scans.annex())
        window = self.start(*PLAIN)
        self.drop(annex.name, self.site.as_uri(), annex.as_uri())
        window.wait_for_picture(lambda now: area(now, RED) and area(now, BLUE), "both files")


class Saving(FileCase):
    def save_as(self, path):
        self.from_menu("Save", "Save picture…")
        self.answer_dialog("Save picture", path)

    @too_slow_when_sanitized
    def test_saves_what_the_view_shows(self):
        window, shown = self.show_site()
        self.save_as(self.folder / "view")
        window.find("Saved view.png")
        with Image.open(self.folder / "view.png") as saved:
            self.assertEqual(changed_share(np.asarray(saved.convert("RGB")), shown), 0)
        window.wait_for_focus("stippel")
        self.save_as(self.folder / "view")
        window.find(".*view.png: not saved, because it exists.*")

    @too_slow_when_sanitized
    def test_never_replaces_an_open_file(self):
        disguised = self.folder / "link.png"
        os.link(self.site, disguised)
        original = self.site.read_bytes()
        window, _ = self.show_site()
        self.save_as(disguised)
        window.click("Replace", "button")
        window.find(".*link.png: it is one of the inputs, and will not be replaced")
        self.assertEqual(disguised.read_bytes(), original)

    def test_saving_can_be_cancelled(self):
        window = self.start_endless()
        window.find(r"[1-9][\d,]* of 1,000,000,000 points")
        self.save_as(self.folder / "never.png")
        window.find(r"Saving the picture \d+%")
        window.click("Cancel", "button")
        window.find("Resume", "button")
        self.assertEqual(list(self.folder.glob("*never*")), [])


class Errors(WindowCase):
    def run_program(self, *arguments, **environment):
        return subprocess.run([self.program, *arguments], env={**os.environ, **environment}, text=True,
                              capture_output=True, timeout=PATIENCE_S)

    def test_errors_show_in_place_and_the_rest_opens(self):
        marked_up = self.folder / "<b>R&D_notes.las"
        marked_up.write_text("This is no point cloud.\n" * 20)
        cut = scans.write(self.folder / "<i>cut_short.las", scans.annex(), claimed_points=1000)
        empty = scans.write(self.folder / "empty.las", scans.annex()[:0])
        window = self.start(self.folder / "missing.laz", marked_up, cut, empty, self.site, *PLAIN)
        notice = window.find(r"(?=.*missing\.laz: )(?=.*<b>R&D_notes\.las: )"
                             r"(?=.*empty\.las: it holds no points)(?=.*<i>cut_short\.las: [^\n]*441).*",
                             "label")
        self.assertGreater(window.box(notice)[3], 50, "every line shows")
        window.find(cut.name, "check box")
        window.wait_for_picture(lambda now: area(now, RED) and area(now, BLUE), "the points that are whole")
        window.click("Close the messages")
        window.wait_until_gone(".*missing.*")

    @too_slow_when_sanitized
    def test_a_file_that_fails_leaves_the_empty_window(self):
        window = self.start(self.folder / "missing.laz")
        self.assertIn("No such file", window.find(".*missing.laz.*", "label").name)
        window.find("Open a scan")

    @too_slow_when_sanitized
    def test_an_unknown_field_is_named_and_the_points_show(self):
        window = self.start(self.site, *PLAIN, "--color", "nonsense")
        window.find(".*nonsense.*", "label")
        self.assertGreater(area(self.wait_for_colour(RED), RED), 100)

    def test_closing_the_window_ends_the_program(self):
        window = self.start_endless()
        window.find(r"Loading \d+%")
        xdotool("key", "ctrl+q")
        self.assertEqual(window.process.wait(PATIENCE_S), 0)

    def test_without_a_display(self):
        result = self.run_program(self.site, DISPLAY="")
        self.assertEqual(result.returncode, 1)
        self.assertIn("no display", result.stderr)

    def test_wrong_usage(self):
        for arguments, words in ((["--demo", "moon"], "town"), (["--size", "big"], "WIDTHxHEIGHT"),
                                 (["--crs", "EPSG:0"], "EPSG:0"), (["--z-unit", "ell"], "ell"),
                                 (["--scratch", "absent"], "absent"), (["--where", "z >"], "^")):
            result = self.run_program(*arguments)
            self.assertEqual(result.returncode, 2)
            self.assertIn(words, result.stderr)
