"""Running algorithms and plug-ins."""
import json
import subprocess
from pathlib import Path

import scans
from case import FileCase, too_slow_when_sanitized
from desktop import PATIENCE_S, wait_for, xdotool
from scans import RED

PLUGIN = """#include <stippel/plugin.h>
#include <stdlib.h>
static const stp_parameter PARAMETERS[] = {{"%s", STP_NUMBER, "1"}, {0}};
static const stp_field_use FIELDS[] = {{"east", STP_WRITE}, {0}};
static bool map(stp_tile *tile) {
    for (size_t i = 0; i < tile->points.count; i++) {
        tile->points.fields[0][i] = tile->points.x[i];
        tile->drop[i] = tile->points.z[i] > 107;
    }
    %s
    return true;
}
static bool end_pass(stp_run *run) {
    stp_report(run, "%s", run->input_points);
    return true;
}
static const stp_algorithm ALGORITHM = {"mine", "A trial", PARAMETERS, FIELDS, STP_DROPS_POINTS, .map = map,
                                        .end_pass = end_pass};
STP_PLUGIN(.algorithms = {&ALGORITHM});
"""


class Running(FileCase):
    def results(self):
        return list(self.folder.glob("home/.local/share/stippel/results/*/*"))

    def open_run_page(self):
        window, before = self.show_site()
        window.click("Run", "radio button")
        window.find("Run", "push button")
        return window, before

    def save_plugin(self, name, statement=""):
        """As the editors do that replace the file."""
        draft = self.folder / "mine.c~"
        draft.write_text(PLUGIN % (name, statement, name))
        return draft.rename(self.folder / "mine.c")

    def test_a_run_on_the_shown_points_is_one_step(self):
        window, _ = self.show_site("--where", "class != 6")
        window.click("Run", "radio button")
        self.choose("Algorithm", "Outliers")
        self.wait_until_idle()
        self.enter("Radius", "near")
        window.find('Radius takes a length.*"near"', "label")
        window.wait_for_state("Run", "push button", "SENSITIVE", False)
        self.enter("Radius", "2ft")  # wider than the tree's spacing, and narrower than the ground's
        self.wait_until_idle()
        window.click("Drop", "check box")
        window.click("Only the points that are shown", "check box")
        self.wait_until_idle()
        window.click("Run", "push button")
        window.find("882 points", "label")
        self.wait_until_idle()
        window.click("Copy the report")
        self.assertIn("10201", self.copied("Copied the report"))
        self.wait_for_colour(scans.GREEN, present=False)
        xdotool("key", "ctrl+z")
        window.find("11,083 points", "label")
        self.wait_for_colour(scans.GREEN)
        self.assertEqual(len(self.results()), 1)
        self.finish(window)
        self.assertEqual(self.results(), [])

    @too_slow_when_sanitized
    def test_results_are_saved_with_the_scene_and_as_a_file(self):
        window, _ = self.open_run_page()
        self.choose("Algorithm", "Normals")
        self.wait_until_idle()  # the buttons move
        window.click("Run", "push button")
        window.click("Save result…")
        self.answer_dialog("Save result", self.folder / "kept.las")
        window.find("Saved kept.las")
        self.assertIn(b"planarity", (self.folder / "kept.las").read_bytes()[:4096])
        window.wait_for_focus("stippel")
        xdotool("key", "ctrl+s")
        self.answer_dialog("Save scene", self.folder / "work")
        window.find("Saved work.stippel")
        self.finish(window)
        self.assertEqual(self.results(), [])
        scene = json.loads((self.folder / "work.stippel").read_text())
        self.assertEqual(scene["style"]["color"], "planarity")
        self.assertEqual([(each["name"], Path(each["file"]).parent.name) for each in scene["layers"]],
                         [("site.las", "work-results")])
        subprocess.run([self.program.with_name("stippel"), "render", "work.stippel", "--size", "64x64",
                        "--backend", "cpu", "-o", "view.png"], check=True, cwd=self.folder,
                       timeout=PATIENCE_S)

    @too_slow_when_sanitized
    def test_saving_a_plugin_runs_it_again_and_its_faults_change_nothing(self):
        window, before = self.open_run_page()
        window.click("Open plug-in…")
        self.answer_dialog("Open plug-in", self.save_plugin("first"))
        window.find("First", "text")
        self.wait_until_idle()
        window.click("Run", "push button")
        window.find("first: 11083", "label")
        self.wait_for_colour(RED, present=False)

        self.save_plugin("broken", "oops;")
        window.find(r".*mine\.c:10.*oops.*", "label")
        self.save_plugin("crashing", "abort();")
        window.find(".*crashed.*", "label")
        window.find("10,642 points", "label")
        self.save_plugin("endless", "for (;;);")
        window.find("Endless", "text")
        window.click("Cancel the run")
        window.find("Mine: cancelled")

        self.save_plugin("second")
        window.find("Second", "text")
        window.find("second: 11083", "label")  # the first result has fewer
        wait_for(lambda: len(self.results()) == 1, "the first result to be deleted")
        self.wait_until_idle()
        window.click("Close the report")
        xdotool("key", "ctrl+z")
        self.wait_for_same(before)
