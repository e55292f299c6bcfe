"""Reading, saving and animating .stippel files."""
import json
import shutil

import numpy as np

from support import DAMAGED, FAILED, USAGE, interrupting, las, pictures, scenes, systems
from support.pictures import RED
from support.scenes import ABOVE, obj, plate, rectangle

# Every key of version 1. Later versions must open this as it stands.
VERSION_1 = """{
  "format": "stippel-scene",
  "version": 1,
  "layers": [
    {"file": "data/a.las", "name": "Survey",
     "transform": {"pivot": [1, 2, 3], "position": [4, 5, 6], "rotation": [0, 0, 0.6, 0.8],
                   "scale": [1, 2, 1]}},
    {"file": "data/a.obj",
     "style": {"solid-color": "#102030", "shading": "flat", "edges": true, "opacity": 0.5,
               "line-width": 3, "up": "y", "spin": "x", "spin-speed": -10}},
    {"demo": "town", "name": "demo town", "visible": false},
    {"shape": "pyramid", "name": "p", "position": [9, 0, 0], "rotation": [0.6, 0, 0, 0.8], "size": [9, 8, 7],
     "top": 0.25, "face-colors": ["red", "#123456"], "style": {"wireframe": true}},
    {"shape": "line", "name": "l", "position": [0, 0, 0], "points": [[0, 0, 9], [30, 0.1, 9]],
     "vertex-colors": ["red", "blue"], "style": {"drape": "ground"}},
    {"shape": "label", "text": "Höhe \\"1\\"", "position": [0, 0, 20]}
  ],
  "style": {"color": "height", "colormap": "magma", "range": [-1, 5.5], "point-size": 2, "edl": false,
            "background": "navy", "hide-classes": [7, 18], "where": "z < 9", "bare": true, "all-points": true,
            "antialias": false, "grid": true, "axes": true},
  "camera": {"target": [0.1, 0, 0], "distance": 150, "rotation": [0.28, 0, 0, 0.96], "fov": 40,
             "orthographic": false},
  "viewpoints": [{"name": "Top", "target": [0, 0, 0], "distance": 99, "rotation": [0, 0, 0, 1], "fov": 30,
                  "orthographic": true}],
  "view": {"size": [300, 180], "scale": 2, "trackball": true, "auto-rotate": true},
  "z-unit": "m",
  "coordinates": {"origin": [0, 0, 0], "factor": [1, 1, 1], "degrees": false,
                  "height-unit": {"name": "metre", "metres": 1}}
}"""


class Saving(scenes.SceneCase):
    def setUp(self):
        super().setUp()
        self.write("data/a.las", las.file(las.hills(5000)))
        self.write("data/a.obj", obj(rectangle(60, 40, 8), [(0, 1, 2, 3)]))

    def saved(self, *arguments, to="saved.stippel", **options):
        self.stippel("render", *arguments, "--replace", "-o", to, **options)
        return json.loads((self.folder / to).read_text())

    def test_version_1_opens_whole(self):
        self.assertEqual(self.saved(self.write("a.stippel", VERSION_1.encode())), json.loads(VERSION_1))

    def test_it_draws_the_same_after_moving_with_its_data(self):
        self.write("data/\udcff.obj", obj(rectangle(9, 9, 20), [(0, 1, 2)]))
        options = "data/a.las", "data/a.obj", "--edges", "--color", "class", "--roll", 20, "--size", "321x222"
        (self.folder / "scenes").mkdir()
        scene = self.saved(*options, to="scenes/a.stippel")
        self.assertEqual([layer["file"] for layer in scene["layers"]], ["../data/a.las", "../data/a.obj"])
        self.saved("data/\udcff.obj", "--size", pictures.SIZE, to="odd.stippel")
        self.assert_same_picture(self.render("odd.stippel"), self.render("data/\udcff.obj"))
        expected = self.render(*options)
        for name in "data", "scenes":
            shutil.move(self.folder / name, self.folder / "elsewhere" / name)
        self.stippel("render", "elsewhere/scenes/a.stippel", "-o", "a.png")
        self.assert_same_picture(pictures.read(self.folder / "a.png"), expected)

    def test_options_overrule_it(self):
        self.scene(plate("blue", 0), style={"background": "white"},
                   camera={"eye": [0, 0, 1], "target": [0, 1, 0]})
        picture = self.render("a.stippel", *ABOVE, "--solid-color", "red", "--background", "black")
        self.assert_spans(picture, (-50, 50), (-30, 30))
        self.assert_color(picture, 0, 0, RED)

    def test_a_cloud_is_scaled_and_turned_about_its_pivot(self):
        self.write("b.las", las.file(las.points(las.grid(20, 0.25, 0, (50, 0)) * (1, 0.5, 1))))
        self.scene({"file": "b.las", "transform": {"pivot": [50, 0, 0], "move": [-80, 10, 0], "scale": 2,
                                                   "rotation": [0, 0, 1, 1]}})
        self.assert_spans(self.render("a.stippel", *ABOVE, "--point-size", 1), (-40, -20), (-10, 30), 1)
        self.assertGreater(pictures.extent(self.render("a.stippel", "--view", "top", "--bare"))[1], 0.85)

    def test_a_missing_file_leaves_the_rest_and_stays(self):
        first = systems.utm(systems.places(50), 31)
        self.write("first.las", systems.file(first, systems.UTM_31))
        self.write("second.las", systems.file(systems.utm(systems.places(300, 2), 32), systems.UTM_32))
        scene = self.saved("first.las", "second.las", *pictures.PLAIN)
        scene["layers"][0].update(visible=False, transform={"pivot": [0, 0, 0], "position": [0, 0, 1]})
        self.write("a.stippel", json.dumps(scene).encode())
        expected = self.render("a.stippel", "--color", "height")
        (self.folder / "first.las").unlink()
        self.assertIn("first.las", self.stippel("render", "a.stippel", "-o", "a.png", status=DAMAGED).stderr)
        self.assert_same_picture(self.render("a.stippel", "--color", "height", status=DAMAGED), expected)
        self.assertEqual(self.saved("a.stippel", status=DAMAGED), scene)

    def test_an_assigned_system_is_kept(self):
        self.write("b.las", systems.file(systems.utm(systems.places(50), 31), None))
        self.write("b.geojson",
                   json.dumps({"type": "LineString", "coordinates": systems.places(2).tolist()}).encode())
        options = "b.las", "b.geojson", "--crs", "EPSG:32631", "--z-unit", "ft", "--size", pictures.SIZE
        self.saved(*options)
        self.assert_same_picture(self.render("saved.stippel"), self.render(*options))

    def test_saving_harms_nothing(self):
        self.write("old.stippel", b"precious")
        self.scene({"file": "data/a.obj"})
        before = self.files()
        self.stippel("render", "a.stippel", "--replace", "-o", "old.stippel", status=FAILED,
                     preexec_fn=interrupting.disk_full_after(50))
        self.stippel("render", "a.stippel", "-o", "./a.stippel", status=USAGE)
        self.assertEqual(self.files(), before)

    def test_a_scene_that_holds_more_is_not_replaced(self):
        mesh, viewpoint = {"file": "data/a.obj"}, {"name": "a", "target": [0, 0, 0]}
        for lost, layers, rest in (("layers[1]", [mesh, {"shape": "box"}], {}),
                                   ("layers[0]", [{**mesh, "style": {"edges": True}}], {}),
                                   ("viewpoints[0]", [mesh], {"viewpoints": [viewpoint]})):
            self.scene(*layers, **rest)
            before = self.files()
            self.assertIn(f"would lose {lost}; ",
                          self.stippel("render", "data/a.obj", "-o", "a.stippel", status=USAGE).stderr)
            self.assertEqual(self.files(), before)
        for options in ("--replace", "--opacity", 0.5), ("data/a.las", "--opacity", 0.2, "--view", "top"):
            self.stippel("render", "data/a.obj", *options, "-o", "a.stippel")

    def test_an_option_without_effect_is_noted(self):
        self.scene({"file": "data/a.las", "style": {"opacity": 0.5}})
        self.assertIn('a.las: "opacity" has no effect on points',
                      self.stippel("render", "a.stippel", "-o", "b.stippel").stderr)

    def test_info_describes_its_files(self):
        output = self.stippel("info", "--json",
                              self.scene({"file": "data\\a.las"}, {"file": "data/a.obj"})).stdout
        self.assertEqual([json.loads(line)["kind"] for line in output.splitlines()], ["points", "mesh"])


class Mistakes(scenes.SceneCase):
    def message(self, name):
        return self.stippel("render", name, "-o", "a.png", status=FAILED).stderr

    def test_syntax_by_line(self):
        self.assertIn("a.stippel: line 3,",
                      self.message(self.write("a.stippel", b'{"version": 1,\n"layers": [\n{,}]}')))

    def test_values_by_key_path(self):
        box = {"shape": "box"}
        for path, layer, rest in (
                ("layers[1].size", {**box, "size": [1, 0, 1]}, {}),
                ("layers[1].shape", {"shape": "cube"}, {}),
                ("layers[1].postion", {**box, "postion": [1, 2, 3]}, {}),
                ("layers[1].position[2]", {**box, "position": [1, 2, "3"]}, {}),
                ("layers[1].rotation", {**box, "rotation": [0, 0, 0, 0]}, {}),
                ("layers[1].face-colors[1]", {**box, "face-colors": ["red", "reed"]}, {}),
                ("layers[1].style.opacity", {**box, "style": {"opacity": 50}}, {}),
                ("layers[1].points", {"shape": "line"}, {}), ("layers[1]", {}, {}),
                ("layers[1].transform.scale", {"file": "a.las", "transform": {"scale": 0}}, {}),
                ("style.where", box, {"style": {"where": "z >"}}),
                ("camera.fov", box, {"camera": {"fov": 200}}),
                ("viewpoints[1].name", box, {"viewpoints": [{"name": "a", "target": [0, 0, 0]}] * 2}),
                ("camera.target", box, {"camera": {"eye": [1, 2, 3]}}),
                ("view.size", box, {"view": {"size": [0, 9]}}), ("crs", box, {"crs": "a.stippel"})):
            self.assertIn(f"a.stippel: {path}: ", self.message(self.scene(box, layer, **rest)))

    def test_a_newer_version(self):
        self.assertRegex(self.message(self.scene({"volume": 1}, version=7)), "version 7.*up to version 1")

    def test_a_scene_that_names_itself(self):
        self.assertIn("cannot be a layer", self.message(self.scene({"file": "a.stippel"})))


class Films(scenes.SceneCase):
    def setUp(self):
        super().setUp()
        self.scene({"shape": "box", "size": [3, 2, 1], "face-colors": ["red", "blue", "white"]},
                   viewpoints=[{"name": name, "eye": eye, "target": [0, 0, 0]}
                               for name,
                               eye in (("south", [0, -12, 3]), ("east", [9, 0, 5]), ("north", [0, 20, 1]))])

    def frames(self, *arguments):
        self.stippel("render", "a.stippel", "--size", pictures.SIZE, *arguments, "-o", "f.png")
        paths = sorted(self.folder.glob("f-*.png"))
        frames = [pictures.read(path) for path in paths]
        for path in paths:
            path.unlink()
        return frames

    def test_a_path_passes_its_viewpoints(self):
        for stops, options in (("south", "east", "north"),
                               ()), (("north", "south"), ("--viewpoint", "north", "--viewpoint", "south")):
            frames = self.frames("--path", "--fps", 1, *options)
            self.assertEqual(len(frames), 3 * len(stops) - 2)
            for frame, name in zip(frames[::3], stops):
                self.assert_same_picture(frame, self.render("a.stippel", "--viewpoint", name))
            self.assertGreater(pictures.changed_share(frames[1], frames[0]), 0.01)

    def test_a_spin_is_a_turntable_backwards(self):
        view = "--viewpoint", "south", "--bare"
        spun = self.frames("--seconds", 2, "--fps", 2, "--spin", "z", "--spin-speed", -180, *view)
        turned = self.frames("--turntable", 4, *view)
        self.assertEqual(len(spun), 4)
        for one, other in zip(spun, turned):
            self.assertLess(pictures.changed_share(one, other, 2), 0.001)
        self.assertGreater(pictures.changed_share(spun[0], spun[1]), 0.05)

    def test_frames_left_from_a_longer_film_are_named(self):
        film = "render", "a.stippel", "--size", "32x32", "--backend", "cpu", "-o", "t.png", "--turntable"
        self.assertEqual(self.stippel(*film, 4).stderr, "")
        self.assertIn("t-0002.png to t-0003.png are left over", self.stippel(*film, 2).stderr)

    def test_a_video(self):
        self.stippel("render", "a.stippel", "--size", "161x100", "--turntable", 5, "--viewpoint", "south",
                     "-o", "-a b.mp4")
        raw = self.execute("ffmpeg", "-i", "./-a b.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-").stdout
        frames = np.frombuffer(raw, np.uint8).reshape(5, 100, 162, 3)
        still = self.render("a.stippel", "--size", "161x100", "--viewpoint", "south")
        self.assertLess(np.abs(frames[0, :, :161] - still[..., :3]).mean(), 2)
        self.assertGreater(np.abs(frames[1, :, :161] - still[..., :3]).mean(), 5)

    def test_a_video_that_fails_leaves_the_old_one(self):
        self.write("a.mp4", b"precious")
        before, film = self.files(), ("render", "a.stippel", "--size", "64x64", "--turntable", 3, "-o",
                                      "a.mp4")
        self.assertIn("ffmpeg, which is not installed",
                      self.stippel(*film, status=FAILED, env={"PATH": "/none"}).stderr)
        self.assertIn("ffmpeg failed",
                      self.stippel(*film, status=FAILED, preexec_fn=interrupting.disk_full_after(300)).stderr)
        self.assertEqual(self.files(), before)

    def test_wrong_usage(self):
        for word, *arguments in (("south, east, north", "--viewpoint", "west", "-o", "a.png"),
                                 ("--turntable", "-o", "a.mp4"),
                                 ("two viewpoints", "--path", "--viewpoint", "east", "-o", "a.png"),
                                 ("--camera", "--path", "--view", "top", "-o", "a.png")):
            self.assertIn(word, self.stippel("render", "a.stippel", *arguments, status=USAGE).stderr)
