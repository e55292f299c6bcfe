"""Scene files, unsaved work and the render command."""
import json
import os
import shlex
import subprocess

import numpy as np
from PIL import Image

import models
import scans
from case import HEIGHT, PLAIN, WIDTH, FileCase, WindowCase, too_slow_when_sanitized
from desktop import PATIENCE_S, active_title, type_and_enter, wait_for, xdotool
from scans import BLUE, GREY, RED, area, changed_share
from server import SECRET, Server

WITH_OVERLAYS = ("--size", f"{WIDTH}x{HEIGHT}", "--backend", "cpu")
ABOVE = models.camera((50, 20, 250), (50, 50, 0))


class SceneCase(WindowCase):
    def check_command_draws_the_view(self, command):
        shown = self.settled_picture()
        self.assertGreater(len(np.unique(shown)), 20)
        subprocess.run(command, shell=True, check=True, cwd=self.folder, timeout=PATIENCE_S,
                       env={**os.environ, "PATH": f"{self.program.parent}:{os.environ['PATH']}"})
        with Image.open(self.folder / "view.png") as drawn:
            self.assertEqual(changed_share(np.asarray(drawn.convert("RGB")), shown), 0)

    def copy_command(self, news):
        xdotool("key", "ctrl+shift+c")
        command = self.copied(news)
        self.check_command_draws_the_view(command)
        return shlex.split(command)

    def wait_for_title(self, title):
        wait_for(lambda: active_title() == f"{title} – stippel", lambda: f"{title}, not {active_title()}")


class Dialogs(SceneCase, FileCase):
    def test_render_draws_a_saved_scene_as_the_window_does(self):
        parcel = models.write_parcel(self.folder / "parcel.geojson")
        window = self.start(self.site, parcel, models.write_slab(self.folder / "slab.ply"), *WITH_OVERLAYS)
        self.wait_for_title("site.las and 2 more")
        self.wait_for_colour(RED)
        self.from_menu("Add", "Cylinder")
        self.wait_for_title("*site.las and 3 more")
        xdotool("key", "g", "t")
        self.drag_by(1, (100, 400), (60, -50))
        xdotool("key", "ctrl+s")
        self.answer_dialog("Save scene", self.folder / "work")
        self.wait_for_title("work.stippel")
        self.check_command_draws_the_view("stippel render work.stippel --backend cpu -o view.png")

        xdotool("key", "v", "ctrl+q")
        window.click("Cancel", "push button")
        self.wait_for_title("*work.stippel")
        xdotool("key", "ctrl+q")
        window.click("Save", "push button")
        self.assertEqual(window.process.wait(PATIENCE_S), 0)
        saved = json.loads((self.folder / "work.stippel").read_text())
        self.assertEqual([each["name"] for each in saved["viewpoints"]], ["View 1"])

    @too_slow_when_sanitized
    def test_a_second_scene_only_adds_and_closing_can_discard(self):
        models.write_slab(self.folder / "slab.ply")
        other = models.write_scene(self.folder / "other.stippel",
                                   {"file": "slab.ply", "style": {"shading": "unlit"}},
                                   style={"background": "white"}, viewpoints=[{"name": "View 1", **ABOVE}])
        window, _ = self.show_site()
        xdotool("key", "v", "ctrl+o")
        self.answer_dialog("Open files", other)
        self.assertFalse(self.wait_for_colour(BLUE)[0, 0].any(), "the background stays")
        window.find("Go to View 1")
        window.find("Go to View 1 2")
        self.wait_for_title("*site.las and 1 more")
        xdotool("key", "ctrl+q")
        window.click("Close without saving")
        self.assertEqual(window.process.wait(PATIENCE_S), 0)


class OpenScene(SceneCase):
    def test_an_empty_window_adopts_a_scene_and_keeps_what_is_missing(self):
        scene = models.write_scene(self.folder / "old.stippel", {"file": "site.las"}, {"file": "gone.ply"},
                                   style={"where": "class == 6"}, camera=ABOVE, view={"trackball": True},
                                   viewpoints=[{"name": "above", **ABOVE}])
        window = self.start(*PLAIN)
        self.drop("gone.ply", scene.as_uri())
        window.find("Missing.*", "label")
        window.find(".*gone.ply: .*No such file.*", "label")
        wait_for(lambda: self.text_of("Filter") == "class == 6", "the scene's filter")
        self.assertEqual(area(self.wait_for_colour(RED), GREY), 0)
        window.click("Views", "radio button")
        window.find("Go to above")
        window.wait_for_state("Free trackball", "toggle", "CHECKED")
        self.wait_for_title("old.stippel")
        xdotool("key", "b")
        self.wait_for_title("*old.stippel")
        edited = scene.read_text().replace("above", "over")
        scene.write_text(edited)
        xdotool("key", "ctrl+s")
        window.find("old.stippel has changed on disk.*", "label")
        self.assertEqual(scene.read_text(), edited)
        window.click("Overwrite", "push button")
        window.find("Saved old.stippel")
        saved = json.loads(scene.read_text())
        self.assertEqual([layer["file"] for layer in saved["layers"]], ["site.las", "gone.ply"])
        self.assertEqual(saved["camera"]["target"], ABOVE["target"])
        self.drag_by(1, (100, 400), (60, -50))
        xdotool("key", "ctrl+q")
        self.assertEqual(window.process.wait(PATIENCE_S), 0, "moving the camera is no unsaved work")

    def test_saving_waits_for_a_file_that_is_being_opened(self):
        scene = models.write_scene(self.folder / "work.stippel", {"file": "site.las"})
        scans.write(self.folder / "annex.las", scans.annex())
        server = Server(self)
        window = self.start(scene, *PLAIN, no_proxy="127.0.0.1")
        self.wait_for_title("work.stippel")
        server.answering.clear()
        xdotool("key", "ctrl+l")
        window.wait_for_focus("Open a URL")
        type_and_enter(server.url("annex.las"))
        window.wait_for_focus("stippel")
        xdotool("key", "ctrl+s")
        window.find("Saving once the files are open")
        server.answering.set()
        window.find("Saved work.stippel")
        self.assertEqual(len(json.loads(scene.read_text())["layers"]), 2)
        self.assertNotIn(SECRET, scene.read_text())


class RenderCommand(SceneCase):
    @too_slow_when_sanitized
    def test_flags_where_they_do_and_else_a_snapshot(self):
        slab = models.write_slab(self.folder / "-it's a \"$slab\".ply")
        window = self.start(self.site, slab, *WITH_OVERLAYS, "--view", "top", "--fov", 40, "--opacity", 0.5,
                            "--where", "class != 5 && z > -1", "--crs", "EPSG:32631", "--no-edl")
        self.wait_for_colour(RED)
        self.drag_by(1, (100, 400), (70, 0))  # from straight above, only --roll can give the heading
        self.wait_until_idle()
        words = self.copy_command("Copied the render command")
        self.assertEqual(words[:4], ["stippel", "render", str(self.site), str(slab)])
        self.assertLessEqual({"--roll", "--opacity", "--where", "--crs", "--no-edl"}, set(words))
        self.from_menu("Add", "Wire box")
        window.find("wire-box", "check box")
        snapshot = self.copy_command("Copied .* snapshot .*")[2]
        self.assertTrue(snapshot.startswith(str(self.folder / "home/.local/share/stippel")), snapshot)
        self.wait_for_title("*site.las and 2 more")

    def test_a_url_loses_its_secrets(self):
        server = Server(self)
        self.start(server.url("site.las"), *PLAIN, no_proxy="127.0.0.1")
        self.wait_for_colour(RED)
        xdotool("key", "ctrl+shift+c")
        self.assertRegex(self.copied("Copied the render command"),
                         r"^stippel render http://127\.0\.0\.1:\d+/site\.las --camera ")
