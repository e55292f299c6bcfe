"""Path tracing, its controls and its pictures, and cameras as layers."""
import numpy as np
from PIL import Image

import scans
from case import POSITION, FileCase, too_slow_when_sanitized
from desktop import xdotool
from scans import changed_share
from scene_cases import SceneCase

SMALL = ("--size", "240x640", "--backend", "cpu", "--bare", "--view", "top")
ENDLESS = ("--trace", "--samples", 1000000)


class Tracing(SceneCase, FileCase):
    def start_small(self, *arguments):
        window = self.start(self.site, *SMALL, *arguments)
        window.click("Light")
        return window

    def save_as(self, name):
        self.window.wait_for_focus("stippel")
        xdotool("key", "ctrl+p")
        self.answer_dialog("Save picture", self.folder / name)

    @too_slow_when_sanitized
    def test_refines_until_done_and_can_be_undone_copied_and_saved(self):
        window = self.start_small("--samples", 3, "--background", "white", "--backdrop", "auto")
        window.find("Drag to orbit.*", "label")
        plain = self.settled_picture()
        xdotool("key", "r")
        window.find("Traced with 3 samples")
        traced = self.wait_for_change(plain)

        self.enter("Sun", "teatime", "combo box")
        window.find('sun takes .* not "teatime"')
        self.enter("Sun", "90,15", "combo box")
        self.wait_for_change(traced)
        self.assertIn("90,15", self.copy_command("Copied the render command"))
        xdotool("key", "ctrl+z")
        self.wait_for_same(traced)

        self.save_as("traced.ppm")
        window.find("Saved traced.ppm")
        with Image.open(self.folder / "traced.ppm") as saved:
            self.assertEqual(changed_share(np.asarray(saved), traced), 0)
        window.wait_for_focus("stippel")
        xdotool("key", "r")
        self.wait_for_same(plain)

    def test_picks_moves_and_saves_while_it_refines(self):
        sky = self.folder / "sky.png"
        Image.new("RGB", (8, 4), "white").save(sky)
        original = sky.read_bytes()
        window = self.start_small(*ENDLESS, "--sky", sky)
        window.find(r"Tracing [1-9]\d* of 1000000 samples")

        def roof(picture):
            return np.argwhere(picture[..., 0] - picture[..., 1] > 100).mean(axis=0)[::-1]
        before = roof(window.picture())
        self.point_at(before + 2)  # GTK takes no motion from a leap out of the side panel
        self.point_at(before)
        self.assertEqual(window.numbers(POSITION)[2], scans.ROOF[2])
        self.drag_by(3, before, (0, 80))
        window.wait_for_picture(lambda now: abs(roof(now)[1] - before[1] - 80) < 3, "the roof to follow")
        window.find(r"Tracing [1-9]\d* of 1000000 samples")

        # Starting over would never end.
        self.save_as("light.pfm")
        window.find("Saved light.pfm")
        self.assertEqual((self.folder / "light.pfm").read_bytes().split()[:3],
                         [b"PF", *(b"%d" % side for side in window.view_box()[2:])])
        self.save_as(sky.name)
        window.click("Replace", "button")
        window.find(".*sky.png: it is the sky image, and will not be replaced")
        self.assertEqual(sky.read_bytes(), original)

    def test_a_failure_leaves_the_usual_picture(self):
        window = self.start_small("--trace", "--samples", 1, "--sun", "2026-06-21T12:00Z")
        window.find("Tracing is off: .*no coordinate system.*")
        self.wait_for_colour(scans.RED)
        self.wait_until_idle()
        self.enter("Sun", "none", "combo box")
        xdotool("key", "r")
        window.find("Traced with 1 sample")
        window.wait_until_gone("Tracing is off: .*")


class Cameras(SceneCase):
    def test_a_camera_keeps_its_viewpoint_through_changes(self):
        window, before = self.show_site()
        self.from_menu("Add", "Camera")
        aside = self.wait_for_change(before)
        self.enter("Cells across", "3")
        self.wait_for_change(aside)
        xdotool("key", "ctrl+z")
        window.wait_for_picture(lambda now: changed_share(aside, now) < 0.001, "the earlier rays")
        self.assertEqual(self.text_of("Cells across"), "12")
        window.click("Look through it")
        window.click("camera", "check box")
        window.wait_for_picture(lambda now: changed_share(before, now) < 0.001, "the first view")
