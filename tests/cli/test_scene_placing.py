"""Where layers and cameras end up when a scene leaves something unsaid, or mixes coordinates."""
import json

import numpy as np

from support import las, pictures, scenes, systems
from support.scenes import ABOVE, obj, rectangle

ON_THE_MAP = np.array([700000, 6300000, 0])


class Placing(scenes.SceneCase):
    def setUp(self):
        super().setUp()
        self.write("a.las", systems.file(las.grid(40, 1) * (1, 0.5, 1) + ON_THE_MAP, systems.UTM_31))
        self.write("a.obj", obj(rectangle(40, 20) + ON_THE_MAP, [(0, 1, 2, 3)]))

    def assert_whole(self, picture):
        drawn = pictures.covered(picture)
        self.assertGreater(max(pictures.extent(picture)), 0.4)
        self.assertFalse(drawn[[0, -1]].any() or drawn[:, [0, -1]].any(), "it touches the picture's edge")

    def test_a_transform_turns_about_the_middle(self):
        for name in "a.las", "a.obj":
            self.scene({"file": name, "transform": {"rotation": [0, 0, 1, 1], "scale": 2}})
            self.stippel("render", "a.stippel", "--replace", "-o", "b.stippel")
            for scene in "a.stippel", "b.stippel":
                self.assert_spans(self.render(scene, *pictures.from_above(ON_THE_MAP), *pictures.PLAIN),
                                  (-20, 20), (-40, 40), 2)

    def test_a_camera_without_a_place_is_fitted(self):
        self.scene({"file": "a.obj"}, camera={"orthographic": True, "fov": 50})
        self.assert_same_picture(self.render("a.stippel"), self.render("a.obj", "--ortho", "--fov", 50))

    def test_a_spin_is_saved_apart_from_the_placement(self):
        self.scene({"shape": "plane", "size": [80, 20, 1], "spin-angle": 90, "style": {"spin": "z"}})
        self.stippel("render", "a.stippel", "-o", "b.stippel")
        self.assertNotIn("rotation", json.loads((self.folder / "b.stippel").read_text())["layers"][0])
        self.assert_spans(self.render("b.stippel", *ABOVE), (-10, 10), (-40, 40))
        self.assert_spans(self.render("b.stippel", *ABOVE, "--spin", "none"), (-40, 40), (-10, 10))

    def test_far_layers_are_noted_and_not_framed(self):
        self.write("local.obj", obj(rectangle(4, 2), [(0, 1, 2)]))
        self.write("far.geojson", json.dumps({"type": "Point", "coordinates": [703000, 6300000]}).encode())
        files = "local.obj", "a.las", "far.geojson"
        for options in (), ("--ortho", "--grid"):
            self.assert_same_picture(self.render(*files, *options), self.render("a.las", *options))
        self.assertRegex(self.stippel("render", *files, "-o", "a.stippel").stderr,
                         "local.obj: it lies 6,300 km from a.las.*\n.*far.geojson: it lies 3 km from a.las")

    def test_a_long_row_of_layers_is_one_group(self):
        self.scene({"file": "a.las"},
                   *({"shape": "box", "position": (ON_THE_MAP + (x, 0, 0)).tolist()} for x in (9000, 3000)))
        self.assertEqual(self.stippel("render", "a.stippel", "-o", "b.stippel").stderr, "")

    def test_a_scene_follows_into_another_system(self):
        places = systems.places(200)
        world = systems.utm(places, 31)
        middle = world.mean(axis=0)
        self.write("b.las", systems.file(world, systems.UTM_31))
        self.write("b.obj", obj(rectangle(60, 20) + middle, [(0, 1, 2, 3)]))
        self.write("b.geojson",
                   json.dumps({"type": "LineString", "coordinates": world[:3].tolist()}).encode())
        self.scene({"file": "b.las", "transform": {"pivot": middle.tolist(), "move": [20, 0, 0],
                                                   "rotation": [0, 0, 1, 2]}},
                   {"file": "b.obj", "transform": {"rotation": [1, 0, 0, 3]}}, {"file": "b.geojson"},
                   {"shape": "box", "size": [9, 30, 5], "position": (middle + (-40, 9, 0)).tolist()},
                   {"shape": "line", "points": world[3:6].tolist()},
                   camera={"eye": (middle + (30, -200, 150)).tolist(), "target": middle.tolist()},
                   viewpoints=[{"name": "east", "eye": (middle + (250, 0, 90)).tolist(),
                                "target": middle.tolist()}])
        self.stippel("render", "a.stippel", "-o", "saved.stippel")
        self.write("utm.las", systems.file(systems.utm(places[:1], 32), systems.UTM_32))
        self.write("degrees.las", systems.file(places[:1], systems.LONGITUDE_LATITUDE))
        for first, *scene in (("utm.las", "a.stippel"),
                              ("degrees.las", "saved.stippel", "--viewpoint", "east")):
            options = *scene, *pictures.PLAIN, "--color", "class"
            self.assertLess(pictures.changed_share(self.render(first, *options), self.render(*options), 90),
                            0.002)

    def test_a_turntable_fits_the_whole_turn(self):
        self.write("long.obj", obj(rectangle(100, 5), [(0, 1, 2, 3)]))
        self.stippel("render", "long.obj", "--size", "200x60", "--bare", "--backend", "cpu", "--view", "top",
                     "--turntable", 4, "-o", "t.png")
        self.assert_whole(pictures.read(self.folder / "t-0001.png"))

    def test_the_demo_fits_a_narrow_picture(self):
        self.stippel("demo", "shapes", "--size", "120x120", "--backend", "cpu", "--bare", "-o", "a.png")
        picture = pictures.read(self.folder / "a.png")
        self.assert_whole(picture * (np.ptp(picture[..., :3], axis=2, keepdims=True) > 60))  # less the grid
