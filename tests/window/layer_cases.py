"""Meshes, lines and shapes, and the selected layer's style and place."""
import json

import numpy as np
from PIL import Image

import models
import scans
from case import (HEIGHT, PLAIN, POINTS, POSITION, WIDTH, FileCase, WindowCase, camera_at,
                  too_slow_when_sanitized)
from desktop import wait_for, xdotool
from models import SLAB
from scans import BLUE, GREEN, RED, ROOF, area, middle, near

UNLIT = ("--shading", "unlit")
TALL = ("--size", f"{WIDTH}x760")  # so that the whole of the layer's page shows
TOP_OF_SITE = camera_at((50, 49, 300), (50, 50, 30))


class Style(FileCase):
    def test_a_mesh_alone_with_its_style(self):
        slab = models.write_textured_slab(self.folder / "slab.obj", "absent.png")
        Image.new("RGB", (4, 4), GREEN).save(self.folder / "green.png")
        window = self.start(slab, *PLAIN, *TALL, *UNLIT, "--view", "top", "--solid-color", "red", "--timings")
        window.find(r"slab\.obj: .*absent\.png.*", "label")
        window.click("Close the messages")
        window.wait_until_gone("Close the messages")
        picture = self.settled_picture()
        self.assertGreater(area(picture, RED), WIDTH * WIDTH / 4, "the mesh is framed")
        self.assertEqual(window.names().count("2 triangles"), 2, "in its row and in the status line")
        self.assertIsNone(window.look(POINTS))
        self.point_at(middle(picture, RED))
        self.assertTrue(near(window.numbers(POSITION), SLAB, 0.1))

        window.click("Auto", "check box")
        self.wait_for_colour(RED, present=False)
        window.click("Texture", "push button")
        self.answer_dialog("Texture", self.folder / "green.png")
        self.wait_for_colour(GREEN)
        self.point_at((0, 0))  # away from the button, whose tooltip would cover the view
        window.find("Opacity", "slider").queryValue().currentValue = 0
        window.wait_for_picture(lambda now: not now.any(), "the mesh to fade")
        window.click("Scene", "radio button")
        window.click("Ground grid", "check box")
        window.wait_for_picture(lambda now: now.any(), "the grid")
        self.assertFalse({"Filter", "Point size", "RGB", "Eye-dome lighting"} & set(window.names()))
        self.assertIsNotNone(json.loads(self.finish(window))["first_picture_s"])


class Layers(WindowCase):
    def numbers_of(self, part):
        return np.array([float(self.text_of(f"{part} {axis}")) for axis in "XYZ"])

    def wait_for_numbers(self, part, wanted, tolerance):
        wait_for(lambda: near(self.numbers_of(part), wanted, tolerance),
                 lambda: f"{part} {wanted}, not {self.numbers_of(part)}")

    def test_dragging_and_typing_place_the_selected_layer(self):
        parcel = models.write_parcel(self.folder / "parcel.geojson")
        slab = models.write_slab(self.folder / "slab.ply")
        window, first = self.show_site(parcel, slab, *UNLIT)
        window.find("2 triangles, 1 line")
        start = middle(first, BLUE)
        xdotool("keydown", "ctrl")
        self.drag_by(1, start, (60, 90))
        xdotool("keyup", "ctrl")
        moved = window.wait_for_picture(lambda now: near(middle(now, BLUE), start + (60, 90)), "the move")
        self.assertTrue(near(middle(moved, RED), middle(first, RED), 1), "the camera stays")
        xdotool("key", "ctrl+z")
        self.wait_for_same(first)
        xdotool("key", "ctrl+shift+z")
        xdotool("key", "k")
        self.drag_by(1, (50, 50), (180, 0))
        self.wait_for_numbers("Rotation", (0, 0, 90), 0.01)
        window.click("Scale", "toggle")
        self.drag_by(1, (50, 50), (200, 0))
        self.wait_for_numbers("Scale", (2, 2, 2), 0.01)
        self.enter("Position X", "500040.123456")
        matrix = self.copied_matrix()
        np.testing.assert_allclose(matrix[:, :3], [(0, -2, 0), (2, 0, 0), (0, 0, 2), (0, 0, 0)], atol=1e-12)
        self.assertAlmostEqual((matrix @ [*SLAB, 1])[0], 500040.123456, places=7)
        self.enter("Scale Y", "0")
        window.find("a scale or size must be .*", "label")
        window.click("Close the messages")
        window.click("Reset", "push button")
        self.wait_for_same(first)

        window.click("site.las", "label")
        wait_for(lambda: self.text_of("Name") == "site.las", "the cloud to be selected")
        self.assertIsNone(window.look("Wireframe"))
        self.enter("Position X", "500030")
        self.wait_for_roof(lambda at: at[0] < middle(first, RED)[0] - 80, "the cloud to move west")

    def test_a_far_model_is_found_and_removals_are_undone(self):
        model = self.folder / "local.off"
        model.write_text("OFF 4 1 0\n0 0 -5\n20 0 -5\n20 20 5\n0 20 5\n4 0 1 2 3\n")
        window = self.start(self.site, model, *PLAIN, *UNLIT, "--solid-color", "#0000ff", *TOP_OF_SITE)
        self.wait_for_colour(RED)
        window.click("local.off", "label")
        window.click("Bring here")
        self.wait_for_numbers("Position", scans.ORIGIN + (50, 50, 5), 1)
        window.click("Zoom to layer")
        window.wait_for_picture(lambda now: area(now, (0, 0, 255)) > WIDTH * HEIGHT / 8, "the model")
        for name in "site.las", "local.off":
            window.click(f"Remove {name}")
            window.wait_until_gone(f"Remove {name}")
        window.wait_for_focus("*scene – stippel")
        xdotool("key", "ctrl+z", "ctrl+z")
        window.wait_for_focus("*site.las and 1 more – stippel")
        self.wait_for_colour(RED)
        xdotool("key", "ctrl+z")
        self.wait_for_numbers("Position", (10, 10, 0), 0.01)
        xdotool("key", "ctrl+y", "ctrl+y")
        window.wait_until_gone("Remove site.las")

    def test_shapes_go_to_the_middle_or_the_pivot(self):
        window, first = self.show_site()
        self.from_menu("Add", "Box")
        self.wait_for_numbers("Position", scans.ORIGIN + (50, 50, 0), 1)
        self.assertEqual(self.text_of("Scale X"), "20")
        self.assertGreater(scans.changed_share(first, self.settled_picture()), 0.02)
        self.point_at(middle(first, RED))
        xdotool("click", "--repeat", 2, "--delay", 20, 1)
        self.wait_for_colour((255, 212, 0))
        self.from_menu("Add", "Label")
        self.wait_for_numbers("Position", ROOF, 1)
        # Choosing another layer ends the typing, and the name goes where it was meant to.
        xdotool("key", "F2")
        xdotool("type", "<b>R&D")
        window.click("box", "label")
        window.find("<b>R&D", "check box")
        wait_for(lambda: self.text_of("Name") == "box", "the box to be selected")

    @too_slow_when_sanitized
    def test_the_shapes_demo_has_its_style_and_fits_the_view(self):
        window = self.start("--demo", "shapes", *PLAIN, *UNLIT)
        window.find("32 triangles")
        picture = self.wait_for_colour((255, 214, 10))
        self.assertEqual(picture.shape[0], HEIGHT)
        self.assertLess(np.ptp(picture[:, -1], axis=1).max(), 30, "no coloured face is cut off")
        window.click("Scene", "radio button")
        window.wait_for_state("Ground grid", "check box", "CHECKED")
