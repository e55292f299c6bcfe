"""The trackball, spinning, auto-rotation and viewpoints."""
import numpy as np

import models
from case import HEIGHT, PLAIN, WIDTH, WindowCase, camera_at
from desktop import wait_for, xdotool
from scans import BLUE, ORIGIN, RED, changed_share, middle, near

PLAYING = "Playing the fly-through.*"


class Motion(WindowCase):
    def wait_for_motion(self):
        before = self.window.picture()
        self.window.wait_for_picture(lambda now: changed_share(before, now) > 0.001, "motion")

    def check_that_holding_stops_it(self):
        self.wait_for_motion()
        self.point_at((20, 20))
        xdotool("mousedown", 1)
        try:
            self.wait_until_idle()
        finally:
            xdotool("mouseup", 1)
        self.wait_for_motion()

    def test_the_trackball_rolls_and_leaving_it_levels(self):
        eye = np.array([50, -200, 150])
        window, _ = self.show_site(view=camera_at(eye, (50, 50, 0)))
        window.click("Views", "radio button")
        np.testing.assert_allclose(self.copied_matrix() @ [*(ORIGIN + eye), 1], (0, 0, 0, 1), atol=1e-6)
        window.click("Camera matrix", "toggle")
        window.find(r"-500050\.000", "label")
        window.click("Free trackball", "toggle")
        self.drag_by(1, (WIDTH - 20, HEIGHT / 2), (0, -150))
        window.wait_until_gone("Copied .*")
        self.assertGreater(abs(self.copied_matrix()[0, 2]), 0.2, "the horizon is tilted")
        xdotool("key", "t")
        window.wait_until_gone("Copied .*")
        self.wait_until_idle()
        self.assertAlmostEqual(self.copied_matrix()[0, 2], 0)

    def test_spin_and_auto_rotation_give_way_to_the_hand(self):
        slab = models.write_slab(self.folder / "slab.ply")
        self.start(slab, *PLAIN, "--size", f"{WIDTH}x760", "--shading", "unlit", "--spin", "z")
        self.wait_for_colour(BLUE)
        self.check_that_holding_stops_it()
        self.choose("Spin about", "none")
        self.wait_until_idle()
        xdotool("key", "u")
        self.check_that_holding_stops_it()
        xdotool("key", "u")
        self.wait_until_idle()
        self.assertEqual(self.text_of("Rotation Z"), "0", "neither changes the layer's placement")

    def test_viewpoints_and_the_fly_through(self):
        window, first = self.show_site()
        xdotool("key", "v")
        window.wait_for_state("Play", "push button", "SENSITIVE", False)
        self.drag_by(3, middle(first, RED), (-200, 100))
        second = self.wait_for_change(first)
        window.click("Add this view")
        self.enter("Name of viewpoint 2", "roof")
        window.click("Go to View 1")
        self.wait_for_same(first)

        window.click("Play", "push button")
        window.find(PLAYING)
        self.wait_for_roof(lambda at: near(at, (middle(first, RED) + middle(second, RED)) / 2, 80), "the way")
        window.wait_until_gone(PLAYING)
        self.wait_for_same(second)
        for stop in lambda: xdotool("key", "p"), lambda: window.click("Play", "push button"):
            xdotool("key", "p")
            self.wait_for_motion()
            stop()
            self.assertGreater(changed_share(self.settled_picture(), second), 0, "it stops on the way")
            self.assertIsNone(window.look(PLAYING))
        window.click("Remove View 1")
        wait_for(lambda: self.text_of("Name of viewpoint 1") == "roof", "the other viewpoint to be left")
        xdotool("key", "ctrl+z")
        wait_for(lambda: self.text_of("Name of viewpoint 1") == "View 1", "the first viewpoint to come back")
