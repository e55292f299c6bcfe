"""URLs, coordinate systems, and what layers have to say after they have opened."""
import numpy as np

import scans
from case import PLAIN, WindowCase, too_slow_when_sanitized
from desktop import PATIENCE_S, type_and_enter, xdotool
from scans import BLUE, RED
from server import SECRET, Server

# Well below the time after which a request is given up.
CLOSING_S = 7


class Urls(WindowCase):
    def setUp(self):
        super().setUp()
        self.server = Server(self)

    def start(self, *arguments):
        return super().start(*arguments, no_proxy="127.0.0.1")

    def assert_no_secret_shows(self):
        self.assertNotIn(SECRET, " ".join(self.window.names()))

    @too_slow_when_sanitized
    def test_the_dialog_and_recent_files(self):
        window = self.start(*PLAIN)
        window.click("Open URL…")
        window.wait_for_focus("Open a URL")
        window.wait_for_state("Open", "push button", "SENSITIVE", False)
        type_and_enter(f" {self.server.url('site.las')} ")
        self.wait_for_colour(RED)
        window.wait_for_focus("site.las – stippel")
        self.assert_no_secret_shows()
        self.finish(window)
        recent = (self.folder / "home/.local/share/recently-used.xbel").read_text()
        self.assertIn("/site.las", recent)
        self.assertNotIn(SECRET, recent)

        window = self.start(*PLAIN)
        window.click("site.las", "push button")
        window.find(".*site.las: .*access denied.*")
        self.server.wants_token = False
        window.click("site.las", "push button")
        self.wait_for_colour(RED)

    @too_slow_when_sanitized
    def test_a_dropped_link(self):
        self.start(*PLAIN)
        self.drop("site.las", self.server.url("site.las"))
        self.wait_for_colour(RED)

    def test_a_missing_file_is_named_and_the_rest_opens(self):
        window = self.start(self.server.url("absent.laz"), self.server.url("site.las"), *PLAIN)
        window.find(".*absent.laz: .*404.*")
        self.wait_for_colour(RED)
        self.assert_no_secret_shows()

    def open_from_a_silent_server(self):
        self.server.answering.clear()
        window = self.start(self.server.url("site.las"), *PLAIN)
        window.find(r"Opening site.las \d+%")
        self.assertTrue(self.server.asked.wait(PATIENCE_S))
        return window

    def assert_closes(self):
        xdotool("key", "ctrl+q")
        self.assertEqual(self.window.process.wait(CLOSING_S), 0)

    def test_closing_does_not_wait_for_a_silent_server(self):
        self.open_from_a_silent_server()
        self.assert_closes()

    def test_closing_does_not_wait_for_detail(self):
        self.zoom_into_a_copc(self.server.answering.clear).find(r"Adding detail \d+%")
        self.assert_closes()

    def test_cancel_ends_the_wait_without_an_error(self):
        window = self.open_from_a_silent_server()
        window.click("Cancel", "button")
        window.find("Open a scan")
        self.assertIsNone(window.look("Close the messages"))

    def zoom_into_a_copc(self, meanwhile):
        """It has more points than the first view needs."""
        dense = self.write_copc("dense", scans.square(50, 50, 0, 100, 0.06, RED, 2))
        window = self.start(self.server.url(dense.name), *PLAIN, "--size", "300x200", "--view", "top",
                            "--color", "rgb")
        self.wait_for_colour(RED)
        window.find("Drag to orbit.*")
        self.wait_until_idle()
        meanwhile()
        xdotool("mousemove", *window.centre(window.find("View", "drawing area")), "click", "--repeat", 15,
                "--delay", 1, 4)
        return window

    @too_slow_when_sanitized
    def test_detail_that_is_on_its_way_shows_in_the_status_line(self):
        window = self.zoom_into_a_copc(self.server.answering.clear)
        window.find(r"Adding detail \d\d?%")
        self.server.answering.set()
        window.find("Drag to orbit.*")

    def test_a_read_that_fails_late_is_reported(self):
        window = self.zoom_into_a_copc((self.folder / "dense.copc.laz").unlink)
        window.find("Close the messages")
        window.find(".*dense.copc.laz: .*404.*")
        window.find("Drag to orbit.*")
        self.assert_no_secret_shows()


class Notes(WindowCase):
    def test_crs_applies_and_a_reprojected_layer_says_so(self):
        # ETRS89 and WGS 84 have the same UTM zones, to within a metre.
        annex = scans.write(self.folder / "annex.las", scans.annex(), epsg=25831)
        window, _ = self.show_site(annex, "--crs", "EPSG:32631")
        window.find("WGS 84 / UTM zone 31N", "label")
        window.find("shown in WGS 84 / UTM zone 31N", "label")
        self.wait_for_colour(BLUE)

    @too_slow_when_sanitized
    def test_a_sort_that_fails_in_the_background_is_reported(self):
        records = np.zeros(4_200_000, scans.RECORD)
        records["xyz"][:, :2] = np.random.default_rng(1).integers(0, 100_000, (len(records), 2))
        scratch = self.folder / "scratch"
        scratch.mkdir()
        server = Server(self)
        scans.write(self.folder / "shuffled.las", records)
        server.answering.clear()  # until the scratch folder has gone
        window = self.start(server.url("shuffled.las"), *PLAIN, "--memory", "128M", "--scratch", scratch,
                            no_proxy="127.0.0.1")
        scratch.rmdir()
        server.answering.set()
        window.find("shuffled.las: .*could not be sorted.*scratch.*")
        window.find("4,200,000 points")
