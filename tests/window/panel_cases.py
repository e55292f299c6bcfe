"""The side panel and the status line."""
import json
import os
from pathlib import Path

import numpy as np

import scans
from case import HEIGHT, PLAIN, POINTS, POSITION, WIDTH, WindowCase, camera_at, too_slow_when_sanitized
from desktop import drag, wait_for, xdotool
from scans import BLUE, GREEN, GREY, RED, ROOF, area, changed_share, middle, near

SITE_POINTS = len(scans.site())
CORPUS = Path(os.environ.get("STIPPEL_CORPUS", Path(__file__).resolve().parents[3] / "shared/corpus"))
BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def colour_at(picture, position):
    return tuple(picture[round(position[1]), round(position[0])])


class Layers(WindowCase):
    def test_hide_show_and_remove(self):
        window, both = self.show_site(scans.write(self.folder / "annex.las", scans.annex()))
        self.assertGreater(area(both, BLUE), 0)
        window.find(f"{SITE_POINTS:,} points")
        window.click("site.las", "check box")
        alone = self.wait_for_colour(RED, present=False)
        self.assertTrue(near(middle(alone, BLUE), middle(both, BLUE), 1), "hiding a layer moves no camera")
        for mode in "Intensity", "Class":
            window.wait_for_state(mode, "toggle", "SENSITIVE", False)
        window.click("site.las", "check box")
        self.wait_for_same(both)
        window.click("Remove annex.las")
        self.wait_for_colour(BLUE, present=False)
        window.wait_until_gone("annex.las")
        window.click("Remove site.las")
        window.find("Open a scan")

    @too_slow_when_sanitized
    def test_a_real_scan_shows_its_coordinate_system(self):
        path = CORPUS / "points/pdal_autzen_trim.laz"
        if not path.exists():
            self.skipTest("the corpus is absent")
        window = self.start(path, *PLAIN)
        window.find("110,000 points")
        window.find(".*Lambert.*", "label")
        self.assertLess(area(self.settled_picture(), BLACK), 0.9 * WIDTH * HEIGHT)


class Style(WindowCase):
    @too_slow_when_sanitized
    def test_colour_modes(self):
        window, rgb = self.show_site()
        roof, west, east = middle(rgb, RED), (WIDTH / 2 - 200, 100), (WIDTH / 2 + 200, 100)
        window.wait_for_state("RGB", "toggle", "CHECKED")
        window.click("Height", "toggle")
        height = self.wait_for_change(rgb)
        self.assertEqual(colour_at(height, west), colour_at(height, east))
        self.assertNotEqual(colour_at(height, west), colour_at(height, roof))
        window.click("Height", "toggle")
        self.wait_until_idle()
        window.wait_for_state("Height", "toggle", "CHECKED")
        window.wait_for_state("RGB", "toggle", "CHECKED", False)
        window.click("Intensity", "toggle")
        intensity = self.wait_for_change(height)
        self.assertLess(sum(colour_at(intensity, west)), sum(colour_at(intensity, east)))
        window.click("Class", "toggle")
        classes = self.wait_for_change(intensity)
        left, top, _, tall = window.box(window.find("6 Building", "check box"))
        swatches = window.screenshot((left, top, 60, tall))
        self.assertGreater(area(swatches, colour_at(classes, roof)), 50, "the swatch has the roof's colour")
        xdotool("key", "shift+r")
        self.wait_for_same(rgb)

    def test_field_colour_map_and_range(self):
        window, rgb = self.show_site()
        north, south = (WIDTH / 2, 100), (WIDTH / 2, HEIGHT - 100)
        window.wait_for_state("Colour map", "combo box", "SENSITIVE", False)
        self.choose("Field", "user_data")
        self.choose("Colour map", "gray")
        gray = self.wait_for_change(rgb)
        self.assertEqual(len(set(colour_at(gray, north))), 1)
        self.assertGreater(colour_at(gray, north)[0], colour_at(gray, south)[0] + 100)

        # In an entry these keys are text: elsewhere they would turn, move and recolour the view.
        window.click("Range from")
        xdotool("type", "3dhb-")
        wait_for(lambda: window.find("Range from").queryText().getText(0, -1) == "3dhb-", "the typed text")
        self.assertEqual(changed_share(self.settled_picture(), gray), 0)
        xdotool("key", "ctrl+a", *"100", "Return", "0", "Return")
        reverse = self.wait_for_change(gray)
        self.assertLess(colour_at(reverse, north)[0], colour_at(reverse, south)[0] - 100)
        window.click("Follow the data")
        self.wait_for_same(gray)
        window.click("Range from")
        xdotool("key", "5", "Return", *"five", "Return")
        window.find(".*5,five.*", "label")

    def test_class_check_boxes(self):
        window, everything = self.show_site()
        self.assertIn("10,201", window.names())
        window.click("6 Building", "check box")
        self.assertGreater(area(self.wait_for_colour(RED, present=False), GREEN), 0)
        window.click("None", "button")
        window.wait_for_picture(lambda now: not now.any(), "an empty view")
        window.click("6 Building", "check box")
        self.assertEqual(area(self.wait_for_colour(RED), GREY), 0)
        window.click("All", "button")
        self.wait_for_same(everything)

    @too_slow_when_sanitized
    def test_point_size_lighting_and_background(self):
        window, closed = self.show_site()
        for control in ("Point size", "slider"), ("Field", "combo box"):
            xdotool("mousemove", *window.centre(window.find(*control)), "click", 4, "click", 5, "click", 5)
        self.assertEqual(changed_share(self.settled_picture(), closed), 0, "the wheel only scrolls the panel")
        window.click("Auto", "check box")
        fine = self.wait_for_change(closed)
        self.assertAlmostEqual(area(fine, GREY), 101 ** 2, delta=200)
        xdotool("key", "plus", "plus")
        self.assertGreater(area(self.wait_for_change(fine), GREY), 4 * area(fine, GREY))
        self.assertEqual(window.find("Point size", "slider").queryValue().currentValue, 3)
        window.click("Point size", "slider")
        window.wait_for_picture(lambda now: area(now, GREY) > 0.9 * area(closed, GREY), "large points")
        window.click("Auto", "check box")
        self.wait_for_same(closed)

        window.click("White", "toggle")
        white = self.wait_for_colour(WHITE)
        self.assertEqual(colour_at(white, (2, 2)), WHITE)
        window.click("Eye-dome lighting", "check box")
        self.assertLess(self.wait_for_change(white).sum(dtype=np.int64), white.sum(dtype=np.int64))


class Status(WindowCase):
    def test_figures_timings_and_rest(self):
        window, picture = self.show_site("--timings")
        self.assertEqual(picture.shape[:2], (HEIGHT, WIDTH))
        self.assertEqual(window.numbers(POINTS), [SITE_POINTS, SITE_POINTS])
        self.assertEqual(window.numbers(r"(\d+) of (\d+) chunks"), [1, 1])
        self.point_at(middle(picture, RED))
        self.assertTrue(near(window.numbers(POSITION), ROOF, 1))
        self.point_at((3, 3))
        window.wait_until_gone(POSITION)

        def orbit_gives_a_rate():
            drag(1, window.on_screen((100, 300)), window.on_screen((300, 250)), steps=3)
            xdotool("key", 7)
            self.wait_until_idle()
            return window.look(r"\d+ fps")
        wait_for(orbit_gives_a_rate, "a frame rate")
        self.wait_until_idle(quiet_s=1.5)
        timings = json.loads(self.finish(window))
        self.assertTrue(0 < timings["first_picture_s"] <= timings["complete_s"])
        self.assertGreater(timings["frame_ms"], 0)

    def test_loading_shows_points_and_can_be_cancelled_and_resumed(self):
        window = self.start_endless("--color", "rgb", "--point-size", 4,
                                    *camera_at((50, 50, 250), (50, 50, 0)))
        read = r"([\d,]+) of 1,000,000,000 points read"
        before = middle(self.wait_for_colour(RED), RED)
        window.find(r"Loading \d+%")
        window.find("", "progress bar")
        drag(3, window.on_screen(before), window.on_screen(before + (-150, 0)))
        self.wait_for_roof(lambda at: near(at, before + (-150, 0), 25), "a pan while the file loads")
        window.click("Cancel", "button")
        window.find(r"Loading stopped at \d+%")
        self.assertGreater(area(self.settled_picture(), RED), 0)
        stopped_at = window.numbers(read)
        window.click("Resume", "button")
        wait_for(lambda: window.numbers(read) > stopped_at, "the loading to go on")
        xdotool("key", "Escape")
        window.find("Resume", "button")
