"""The filter in the side panel."""
import scans
from case import PLAIN, WindowCase, camera_at
from desktop import type_and_enter, xdotool
from scans import GREEN, GREY, RED, area

FILTER_IS_OFF = "The filter is off.*"


class Filter(WindowCase):
    def entry(self):
        return self.window.find("Filter", "text").queryText()

    def enter(self, text):
        self.window.click("Filter", "text")
        xdotool("key", "ctrl+a")
        type_and_enter(text)

    def assert_shows_only(self, colour):
        self.window.wait_for_picture(
            lambda now: [each for each in (RED, GREEN, GREY) if area(now, each)] == [colour], colour)

    def test_enter_applies_it_and_the_button_clears_it(self):
        window, everything = self.show_site()
        self.enter("class == 6 or z > 200")
        self.assert_shows_only(RED)
        window.wait_until_gone("No filter is in force")
        window.click("Clear the filter")
        self.wait_for_same(everything)
        self.assertEqual(self.entry().getText(0, -1), "")

    def test_a_mistake_is_selected_and_the_last_filter_stays(self):
        # The first view would otherwise be framed on the tree alone.
        window, _ = self.show_site("--where", "class == 5", view=camera_at((50, 49, 250), (50, 50, 0)))
        self.assertEqual(self.entry().getText(0, -1), "class == 5")
        for text, message, selection in (("z > 1) ", ".*never opened", (5, 6)),
                                         ("z > 1 && clas == 6", '.*"clas".*', (9, 13))):
            self.enter(text)
            window.find(message, "label")
            window.find("In force: class == 5")
            self.assertEqual(tuple(self.entry().getSelection(0)), selection)
            self.wait_until_idle()
            self.assert_shows_only(GREEN)
        type_and_enter("class")
        self.assert_shows_only(RED)
        window.wait_until_gone('.*"clas".*|In force.*')

    def test_it_is_set_aside_when_its_field_goes(self):
        # COPC has newer point formats, with a field that the site lacks.
        annex = self.write_copc("annex", scans.annex())
        window = self.start(self.site, annex, *PLAIN, "--color", "rgb", "--where", "scanner_channel == 0")
        self.wait_for_colour(scans.BLUE)
        self.assertEqual(area(self.settled_picture(), RED), 0)
        self.assertIsNone(window.look(FILTER_IS_OFF))
        window.click("Remove annex.copc.laz")
        self.wait_for_colour(RED)
        window.find(FILTER_IS_OFF)
        window.find('.*"scanner_channel".*', "label")
        window.click("Close the messages")
        xdotool("key", "1")
        self.wait_until_idle()
        self.assertIsNone(window.look(FILTER_IS_OFF))
