"""Built-in shapes, lines, labels, the grid, and GeoJSON overlays."""
import json

import numpy as np

from support import USAGE, las, pictures, scenes, systems
from support.pictures import BLACK, BLUE, RED, WHITE
from support.scenes import ABOVE, obj, plate, rectangle

YELLOW = (255, 198, 26)


class Solids(scenes.SceneCase):
    def triangles(self, **shape):
        self.stippel("convert", self.scene(shape), "-o", "a.stl")
        return np.frombuffer((self.folder / "a.stl").read_bytes(),
                             [("n", "3f4"), ("v", "(3,3)f4"), ("", "u2")],
                             offset=84)["v"]

    def test_each_is_closed_and_has_its_volume(self):
        for name, volume in (("box", 1), ("tetrahedron", 2**0.5 / 12), ("pyramid", 7 / 12),
                             ("sphere", np.pi / 6),
                             ("cylinder", np.pi / 4)):
            corners = self.triangles(shape=name, size=[2, 3, 5], position=[4, 5, 6], rotation=[1, 2, 3, 4])
            self.assertAlmostEqual(np.linalg.det(corners).sum() / 6 / 30 / volume, 1, delta=0.005, msg=name)

    def test_the_tetrahedron_is_regular(self):
        corners = self.triangles(shape="tetrahedron", size=2)
        np.testing.assert_allclose(np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2), 2,
                                   rtol=1e-6)

    def test_position_rotation_and_size(self):
        box = {"shape": "box", "position": [30, -10, 0], "size": [80, 20, 4], "rotation": [0, 0, 1, 1]}
        self.assert_spans(self.render(self.scene(box), *ABOVE, "--ortho"), (20, 40), (-50, 30))

    def test_a_colour_for_each_face(self):
        colors = {"front": "red", "right": "blue", "back": "white", "left": "yellow", "bottom": "cyan",
                  "top": "magenta"}
        self.scene({"shape": "box", "face-colors": list(colors.values()), "style": {"shading": "unlit"}})
        for side, color in ("front", RED), ("right", BLUE), ("back", WHITE), ("top", (255, 0, 255)):
            self.assert_color(self.render("a.stippel", "--view", side), 0, 0, color)

    def test_the_demo(self):
        self.stippel("demo", "shapes", "--size", pictures.SIZE, "-o", "demo.stippel")
        layers = json.loads((self.folder / "demo.stippel").read_text())["layers"]
        self.assertEqual([layer["shape"] for layer in layers],
                         ["box", "tetrahedron", "tetrahedron", "pyramid"])
        self.stippel("demo", "shapes", "--size", pictures.SIZE, "-o", "demo.png")
        self.assert_same_picture(self.render("demo.stippel"), pictures.read(self.folder / "demo.png"))
        self.assertGreater(pictures.color_count(self.render("demo.stippel")), 1000)


class Lines(scenes.SceneCase):
    def line(self, *points, **style):
        return {"shape": "line", "points": points, "vertex-colors": ["red", "blue"], "style": style}

    def test_width_and_a_colour_for_each_end(self):
        picture = self.render(self.scene(self.line([-100, 0, 0], [100, 0, 0], **{"line-width": 8})), *ABOVE)
        self.assert_spans(picture, (-104, 104), (-4, 4))
        for x, color in (-101, RED), (0, (127, 0, 128)), (101, BLUE):
            self.assert_color(picture, x, 0, color, 4)

    def test_a_line_from_behind_the_eye(self):
        picture = self.render(self.scene(self.line([10, 0, 500], [10, 0, 0], **{"line-width": 2})), *ABOVE)
        self.assert_spans(picture, (10, 160), (-1, 1))

    def test_a_line_shows_on_a_surface_and_not_through_it(self):
        for z, color in (0, (127, 0, 128)), (-20, WHITE):
            self.scene(plate("white", 0), self.line([-100, 0, z], [100, 0, z]))
            self.assert_color(self.render("a.stippel", *ABOVE), 0, 0, color)

    def test_a_wire_box_is_hollow(self):
        picture = self.render(self.scene({"shape": "wire-box", "size": 60, "style": {"line-width": 2}}),
                              *ABOVE, "--ortho")
        self.assert_spans(picture, (-31, 31), (-31, 31))
        self.assert_color(picture, 0, 0, BLACK)

    def test_a_label_is_lettered_and_whole(self):
        def label(text, z=0):
            return {"shape": "label", "text": text, "position": [0, 0, z]}

        short, long = (self.render(self.scene(label(text)), *ABOVE) for text in ("Mast", "Mast <b> 12"))
        self.assertGreater(pictures.extent(long)[0], 1.5 * pictures.extent(short)[0])
        self.assertGreater((short[70:95, :, :3] > 200).all(axis=2).sum(), 20)
        self.scene(label("Mast", -500), plate("black", 0, (400, 400, 1)),
                   {"shape": "line", "points": [[0, -50, 50], [0, 50, 50]]})
        for backend in "cpu", "gpu":
            letters = self.render("a.stippel", *ABOVE, "--backend", backend)[..., 2] > 200
            np.testing.assert_array_equal(letters, short[..., 2] > 200)

    def test_the_grid_and_the_axes(self):
        self.scene({"shape": "box", "size": 100, "position": [55, 55, 50]})
        picture = self.render("a.stippel", *ABOVE, "--ortho", "--grid")
        self.assertEqual(pictures.covered(picture)[103:107, 145:200].all(axis=0).nonzero()[0].tolist(),
                         [4, 5, 14, 15, 24, 25, 34, 35, 44, 45, 54])
        picture = self.render("a.stippel", *ABOVE, "--ortho", "--axes")
        self.assert_color(picture, 12, 0, (232, 88, 79))
        self.assert_color(picture, 0, 4, (63, 174, 73))


class Overlays(scenes.SceneCase):
    # From the front, a unit is a pixel.
    FRONT = (*pictures.camera((0, -100, 0), (0, 0, 0)), "--fov", 90, "--ortho", "--bare", "--line-width", 2)

    def geojson(self, kind, coordinates, **properties):
        feature = {"type": "Feature", "properties": properties,
                   "geometry": {"type": kind, "coordinates": coordinates}}
        return self.write("a.geojson",
                          json.dumps({"type": "FeatureCollection", "features": [feature]}).encode())

    def height_at(self, picture, x):
        rows = np.nonzero((np.abs(picture[:, 160 + x, :3] - YELLOW) < 40).all(axis=1))[0]
        return 100 - rows.mean() - 0.5

    def test_lines_without_heights_lie_on_the_points(self):
        ground = las.grid(200, 0.5)
        ground[:, 2] = 20 + ground[:, 0] / 4
        crown = las.grid(30, 0.5, 70, (50, -80))
        self.write("a.las", las.file(np.concatenate([las.points(ground, code=2), las.points(crown, code=5)])))
        self.geojson("LineString", [[-90, -80], [90, -80]])
        for options, under_tree in (((), 70), (("--drape", "ground"), 32.5), (("--hide-classes", 5), 32.5),
                                    (("--memory", "64M", "--backend", "gpu"), 70)):
            picture = self.render("a.las", "a.geojson", *self.FRONT, "--color", "intensity", *options,
                                  "--camera",
                                  "0,-80.5,0,0,19.5,0", "--point-size", 1, "--where", "y > -81")
            self.assertAlmostEqual(self.height_at(picture, -40), 10, delta=1)
            self.assertAlmostEqual(self.height_at(picture, 50), under_tree, delta=1)

    def test_on_a_mesh_and_with_heights_of_their_own(self):
        self.write("a.obj", obj(rectangle(200, 200) + [(0, 0, z) for z in (0, 80, 80, 0)], [(0, 1, 2, 3)]))
        for coordinates, height in ([[-90, 0], [90, 0]], 60), ([[-90, 0, 0], [90, 0, 0]], 60), \
                ([[-90, 0, -30], [90, 0, -30]], -30):
            picture = self.render("a.obj", self.geojson("LineString", coordinates), *self.FRONT)
            self.assertAlmostEqual(self.height_at(picture, 50), height, delta=1)

    def test_longitude_and_latitude_line_up_in_either_order(self):
        places = systems.places(3)
        world = systems.utm(places, 31)
        self.write("a.las", systems.file(world, systems.UTM_31))
        self.geojson("Point", places[0, :2].tolist(), **{"marker-color": "#0000ff"})
        for files in ("a.las", "a.geojson"), ("a.geojson", "a.las"):
            picture = self.render(*files, *pictures.from_above(world[0] + (20, 10, 0)), "--bare",
                                  "--point-size", 1,
                                  "--color", "height", "--colormap", "gray")
            self.assert_spans((picture[..., 2:3] > picture[..., :1] + 100) * np.ones(4), (-23, -17),
                              (-13, -7), 1)

    def test_longitude_and_latitude_need_a_system_to_go_into(self):
        self.write("a.las", systems.file(systems.utm(systems.places(3), 31), None))
        self.geojson("Point", [6, 50])
        self.assertIn("--crs",
                      self.stippel("render", "a.las", "a.geojson", "-o", "a.png", status=USAGE).stderr)

    def test_a_number_as_a_name_and_a_short_colour(self):
        self.geojson("Point", [500, 500], name=12, stroke="#0ff")
        self.assertEqual(self.info("a.geojson")["labels"], 1)
        self.assert_color(self.render("a.geojson", *pictures.from_above((500, 500, 0))), 0, 0, (0, 255, 255))

    def test_alone_it_is_shown_in_metres(self):
        self.geojson("Polygon", [[[6, 60], [6.002, 60], [6.002, 60.001], [6, 60.001]]], name="Parcel")
        width, height = pictures.extent(self.render("a.geojson", "--view", "top", "--bare"))
        self.assertAlmostEqual(width * pictures.WIDTH / (height * pictures.HEIGHT), 1, delta=0.02)
        report = self.info("a.geojson")
        self.assertEqual((report["kind"], report["lines"], report["labels"]), ("lines", 1, 1))
