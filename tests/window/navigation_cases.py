"""The mouse, the keys and the standard views."""
import math
import signal
import time

import numpy as np

from case import HEIGHT, POSITION, WIDTH, ZOOM, WindowCase, camera_at, too_slow_when_sanitized
from desktop import pointer_position, wait_for, xdotool
from scans import GREEN, GREY, RED, ROOF, area, changed_share, middle, near

PIVOT_RING = (255, 212, 0)
FLYING = "Flying: .*"


class Mouse(WindowCase):
    def test_left_drag_orbits(self):
        _, before = self.show_site()
        centre = np.array([WIDTH, HEIGHT]) / 2
        east, south = middle(before, RED) - centre
        self.drag_by(1, (100, 500), (300, 0))
        self.wait_for_roof(lambda at: near(at, centre + (south, -east), 5), "a quarter turn anticlockwise")
        self.drag_by(1, (100, 500), (0, -250))
        self.window.wait_for_picture(lambda now: 0 < area(now, GREY) < area(before, GREY) / 2, "a flat view")

    @too_slow_when_sanitized
    def test_right_and_middle_drag_keep_the_point_under_the_cursor(self):
        _, before = self.show_site()
        roof = middle(before, RED)
        for button, offset in (3, (-250, 120)), (2, (200, -60)):
            self.drag_by(button, roof, offset)
            self.wait_for_roof(lambda at: near(at, roof + offset), f"the roof to follow button {button}")
            roof = middle(self.settled_picture(), RED)

    @too_slow_when_sanitized
    def test_wheel_zooms_to_the_cursor(self):
        window, before = self.show_site()
        self.assertEqual(window.numbers(ZOOM), [1])
        roof = middle(before, RED)
        self.point_at(roof)
        xdotool("click", "--repeat", 4, "--delay", 10, 4)
        closer = self.wait_for_change(before)
        self.assertTrue(near(middle(closer, RED), roof, 4))
        self.assertAlmostEqual(math.sqrt(area(closer, RED) / area(before, RED)), 1.25 ** 4, delta=0.25)
        self.assertGreater(window.numbers(ZOOM)[0], 2.4)
        xdotool("click", "--repeat", 6, "--delay", 10, 5)
        self.assertLess(area(self.wait_for_change(closer), RED), area(before, RED))
        window.click("Fit", "button")
        self.wait_for_same(before)

    def test_double_click_sets_the_pivot(self):
        _, before = self.show_site("--point-size", 2, view=("--view", "iso"))
        roof = middle(before, RED)
        self.point_at(roof)
        xdotool("click", "--repeat", 2, "--delay", 20, 1)
        self.assertTrue(near(middle(self.wait_for_colour(PIVOT_RING), PIVOT_RING), roof, 6))
        self.drag_by(1, (100, 500), (250, 40))
        tree = middle(before, GREEN)
        self.window.wait_for_picture(lambda now: not near(middle(now, GREEN), tree, 50), "a turn")
        self.wait_for_colour(PIVOT_RING, present=False)
        self.assertTrue(near(middle(self.settled_picture(), RED), roof, 6))

    def test_hidpi_draws_every_pixel_and_picks_in_the_right_place(self):
        window, picture = self.show_site("--point-size", 1, GDK_SCALE="2")
        self.assertEqual(picture.shape[:2], (HEIGHT, WIDTH))
        self.assertAlmostEqual(area(picture, GREY) / 101 ** 2, 4, delta=1)
        self.point_at(middle(picture, RED))
        self.assertTrue(near(window.numbers(POSITION), ROOF, 1.5))


class Views(WindowCase):
    @too_slow_when_sanitized
    def test_standard_views(self):
        window, top = self.show_site("--ortho", "--point-size", 3)
        # Where the roof is, seen from the tree: to the right and down.
        for name, signs in (("Bottom", (1, 1)), ("Front", (1, -1)), ("Back", (-1, -1)), ("Left", (-1, -1)),
                            ("Right", (1, -1)), ("Iso", (1, -1))):
            before = window.picture()
            window.click(name, "button")
            now = self.wait_for_change(before)
            with self.subTest(name):
                self.assertEqual(area(now, GREY) > area(top, GREY) / 5, name in ("Bottom", "Iso"))
                self.assertEqual(tuple(np.sign(middle(now, RED) - middle(now, GREEN))), signs)
        xdotool("key", 1)
        self.wait_for_same(top)

    def test_views_glide(self):
        window, top = self.show_site("--ortho")
        xdotool("key", 3)
        front = self.wait_for_change(top)

        def shows_a_picture_between(key, end):
            xdotool("key", key)
            seen = []
            window.wait_for_picture(lambda now: seen.append(area(now, GREY)) or changed_share(now, end) == 0,
                                    "the end of the glide")
            return any(2 * area(front, GREY) < ground < 0.9 * area(top, GREY) for ground in seen)
        # A busy machine may miss one glide, but a jump would never show such a picture.
        self.assertTrue(wait_for(lambda: shows_a_picture_between(1, top) or shows_a_picture_between(3, front),
                                 "a picture between two views"))

    @too_slow_when_sanitized
    def test_projection(self):
        window, perspective = self.show_site()
        window.click("Orthographic", "toggle")
        window.wait_for_state("Orthographic", "toggle", "CHECKED")
        flat = self.wait_for_change(perspective)
        # Only without perspective does the higher roof lie exactly where it does on the map.
        east, south = middle(flat, RED) - middle(flat, GREEN)
        self.assertAlmostEqual(east / -south, 45 / 30, delta=0.02)
        self.assertAlmostEqual(area(flat, RED) / area(flat, GREEN), 1, delta=0.05)
        xdotool("key", "o")
        self.wait_for_same(perspective)


class Keys(WindowCase):
    FOV = 120
    PIXELS_PER_S = 0.25 * HEIGHT / (2 * math.tan(math.radians(FOV / 2)))

    def show_from_above(self):
        return self.show_site("--fov", self.FOV, view=camera_at((70, 60, 50), (70, 60, 10)))

    def hold(self, key, condition):
        xdotool("keydown", key)
        try:
            self.window.wait_for_picture(condition, f"{key} to move the camera")
        finally:
            xdotool("keyup", key)

    @too_slow_when_sanitized
    def test_letters_and_arrows_move(self):
        window, _ = self.show_from_above()
        for key, sign in ("d", -1), ("a", 1), ("Right", -1), ("Left", 1):
            before = middle(window.picture(), RED)
            self.hold(key, lambda now: sign * (middle(now, RED) - before)[0] > 5)
        for key, sign in ("w", 1), ("s", -1), ("Up", 1), ("Down", -1), ("q", 1), ("e", -1):
            before = area(window.picture(), RED)
            self.hold(key, lambda now: sign * (area(now, RED) / before - 1) > 0.1)
        self.assertGreater(area(self.settled_picture(), RED), 0)

    def speed_bounds(self, *keys):
        """Holds the keys through a stall in which no frame is drawn. Gives the least and most speed."""
        stall_s = 0.4
        start = middle(self.settled_picture(), RED)
        pressed = time.monotonic()
        xdotool("keydown", *keys)
        try:
            self.wait_for_roof(lambda at: not near(at, start, 0.9), "the walk to begin")
            self.window.process.send_signal(signal.SIGSTOP)
            time.sleep(stall_s)
        finally:
            self.window.process.send_signal(signal.SIGCONT)
            xdotool("keyup", *reversed(keys))
        way = np.linalg.norm(middle(self.settled_picture(), RED) - start)
        return way / (time.monotonic() - pressed), way / stall_s

    @too_slow_when_sanitized
    def test_speed_depends_on_time_and_not_on_frames(self):
        self.show_from_above()
        for keys, factor in (["d"], 1), (["Shift_L", "a"], 4):
            least, most = self.speed_bounds(*keys)
            self.assertLess(least, factor * self.PIXELS_PER_S)
            self.assertGreater(most, factor * self.PIXELS_PER_S * 0.95)

    @too_slow_when_sanitized
    def test_walking_stops_when_the_focus_goes(self):
        window, before = self.show_from_above()
        xdotool("keydown", "d")
        try:
            self.wait_for_roof(lambda at: not near(at, middle(before, RED)), "the walk to begin")
            xdotool("key", "F1")
            window.wait_for_focus("Shortcuts")
        finally:
            xdotool("keyup", "d")
        xdotool("key", "Escape")
        window.wait_for_focus("stippel")
        self.assertGreater(area(self.settled_picture(), RED), 0)

    def test_tab_captures_the_mouse_until_tab_or_escape(self):
        window, _ = self.show_site(view=camera_at((70, -40, 40), (70, 60, 10)))
        left, top, width, height = window.view_box()
        for leave, step in ("Tab", 40), ("Escape", -40):
            self.point_at((50, 50))
            before = middle(window.picture(), RED)
            xdotool("key", "Tab")
            window.find(FLYING)
            wait_for(lambda: near(pointer_position(), (left + width / 2, top + height / 2)), "the capture")
            # Far enough for the pointer to be taken back to the middle on the way.
            for _ in range(4):
                at = middle(window.picture(), RED)
                xdotool("mousemove_relative", "--", step, 0)
                self.wait_for_roof(lambda now: abs(now[0] - at[0]) > 30, "the head to turn")
            turned = middle(self.settled_picture(), RED)
            self.assertAlmostEqual((before - turned)[0] / step, 6, delta=0.5)
            self.assertLess(abs(pointer_position()[0] - left - width / 2), 100)
            xdotool("key", leave)
            window.wait_until_gone(FLYING)
            wait_for(lambda: pointer_position() == window.on_screen((50, 50)), "the pointer to come back")
            self.point_at((300, 200))
            self.assertTrue(near(middle(self.settled_picture(), RED), turned, 0.5))

    def test_shortcuts_sheet(self):
        window = self.start()
        window.click("Shortcuts", "button")
        window.wait_for_focus("Shortcuts")
        names = window.names()
        for text in "Orbit", "W A S D or arrows", "Tab", "Ctrl+O", "Colour by height":
            self.assertIn(text, names)
