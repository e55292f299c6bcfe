"""How triangles are drawn: coverage, colours, clipping, depth and opacity, on both back ends."""
import tempfile

import numpy as np
from PIL import Image

from support import las, pictures, scenes
from support.pictures import BLACK, BLUE, GREEN, RED, WHITE
from support.scenes import ABOVE, UNLIT, obj, plate, rectangle

SQUARE = [(0, 1, 2, 3)]


class OnTheCpu(scenes.SceneCase):
    backend = "cpu"

    def render(self, *arguments, **options):
        return super().render(*arguments, "--backend", self.backend, **options)

    def test_edges_are_exact_and_smoothed(self):
        self.write("a.obj", obj(rectangle(100, 61), SQUARE))
        arguments = "a.obj", *ABOVE, *UNLIT, "--solid-color", "white"
        picture = self.render(*arguments, "--background", "transparent")
        self.assertAlmostEqual(picture[..., 3].sum() / 255, 6100, delta=1)
        self.assertEqual(picture[69, 160].tolist(), [255, 255, 255, 128])
        self.assertEqual(pictures.color_count(self.render(*arguments, "--no-antialias")), 2)

    def test_vertex_colours_are_blended_in_space_and_not_in_the_picture(self):
        corners = rectangle(100, 40) + [(0, 0, z) for z in (-50, 50, 50, -50)]
        self.write("a.obj", obj(corners, SQUARE, [RED, BLUE, BLUE, RED]))
        self.assert_color(self.render("a.obj", *ABOVE, *UNLIT), 0, 0, (126, 0, 129), 3)

    def test_a_texture_is_upright_and_filtered(self):
        self.write("a.mtl", b"newmtl only\nmap_Kd a.png")
        self.write("a.obj", obj(rectangle(100, 100), SQUARE, None, [(0, 0), (1, 0), (1, 1), (0, 1)], "a.mtl"))
        texels = np.kron(np.array([[RED, GREEN], [BLUE, WHITE]]), np.ones((256, 256, 1), int))
        texels[256::2, 256:] = 0
        Image.fromarray(texels.astype(np.uint8)).save(self.folder / "a.png")
        picture = self.render("a.obj", *ABOVE, *UNLIT)
        for x, y, color in (-25, 25, RED), (25, 25, GREEN), (-25, -25, BLUE), (25, -25, (128, 128, 128)):
            self.assert_color(picture, x, y, color)

    def test_no_sample_is_missed_or_covered_twice(self):
        """At half opacity, either would show. The second view has corners behind the eye."""
        for seed, cells, view in ((1, 150, ABOVE), (2, 12, ABOVE), (3, 40, (*ABOVE, "--ortho")),
                                  (4, 30,
                                   (*pictures.camera((3, 2, 0.4), (3.3, 2.4, 0)), "--fov", 60, "--bare"))):
            vertices, faces = scenes.jittered_sheet(400, cells, seed)
            self.write("a.obj", obj(vertices, faces))
            for options in (), ("--no-antialias",):
                picture = self.render("a.obj", *view, *UNLIT, "--solid-color", "white", "--opacity", 0.5,
                                      *options)
                self.assertLessEqual(np.ptp(picture[..., :3]), 1, (seed, options))
                self.assert_color(picture, 0, 0, (128, 128, 128), 1)

    def test_ground_that_passes_under_the_eye_ends_at_its_far_edge(self):
        self.write("a.obj", obj(rectangle(1e5, 200), SQUARE))
        picture = self.render("a.obj", *pictures.camera((0, 0, 10), (0, 50, 10)), "--fov", 90, "--bare",
                              *UNLIT)
        self.assertEqual(pictures.covered(picture).mean(axis=1).tolist(), [0] * 110 + [1] * 90)

    def test_points_and_meshes_hide_each_other_at_map_coordinates(self):
        origin = np.array([500000.5, 6000000.25, 300])
        self.write("a.las",
                   las.file(las.points(las.grid(0.2, 0.001), scale=0.001, rgb=(65535, 0, 0)), scale=0.001,
                            offset=origin))
        slope = rectangle(0.1, 0.06) + [(0, 0, z) for z in (-0.01, 0.01, 0.01, -0.01)]
        self.write("a.obj", obj(slope + origin, SQUARE, [GREEN] * 4))
        view = *pictures.camera(origin + (0, 0, 0.1),
                                origin), "--fov", 90, "--ortho", "--bare", "--no-edl", *UNLIT
        for files in ("a.las", "a.obj"), ("a.obj", "a.las"):
            picture = self.render(*files, *view, "--color", "rgb", "--point-size", 2)
            self.assert_spans(picture * (0, 1, 0, 0), (0, 50), (-30, 30))
            self.assert_color(picture, -20, 0, RED)

    def test_see_through_layers_blend_by_depth(self):
        layers = plate("red", 0, opacity=0.5), plate("blue", -2), plate("#00ff00", -1, opacity=0.5), \
            plate("white", -3, opacity=0.5)
        for order in layers, layers[::-1]:
            self.assert_color(self.render(self.scene(*order), *ABOVE), 5, 5, (128, 64, 64))

    def test_edges_fade_on_small_triangles(self):
        cells = [rectangle(2, 2, 0, (x, y)) for x in range(-20, 20, 2) for y in range(-20, 20, 2)]
        self.write("a.obj", obj(np.concatenate(cells), np.arange(4 * len(cells)).reshape(-1, 4).tolist()))
        picture = self.render("a.obj", *ABOVE, *UNLIT, "--solid-color", "white", "--edges")
        self.assertTrue(200 < picture[90:110, 150:170, 0].mean() < 250)

    def test_edges_and_wireframe_leave_out_a_polygons_diagonal(self):
        self.write("a.obj", obj(rectangle(100, 100), SQUARE))
        arguments = "a.obj", *ABOVE, *UNLIT, "--solid-color", "white", "--line-width", 6
        edges, wires = self.render(*arguments, "--edges"), self.render(*arguments, "--wireframe")
        self.assert_color(edges, 48, 0, (64, 64, 64))
        self.assert_color(edges, 0, 0, WHITE)
        self.assert_color(wires, 0, 0, BLACK)
        self.assertEqual(pictures.covered(wires).sum(), 100 * 100 - 94 * 94)

    def test_shading(self):
        def steps(shading):
            ball = self.scene({"shape": "sphere", "size": 90, "rotation": [0.7, 0, 0, 0.7]})
            row = pictures.lightness(self.render(ball, *ABOVE, "--ortho", "--shading", shading))[97, 165:200]
            return len(np.unique(row))

        self.assertEqual(steps("unlit"), 1)
        self.assertGreater(steps("smooth"), 1.5 * steps("flat"))
        self.assertGreater(steps("flat"), 5)

    def test_both_sides_are_lit_alike(self):
        for face in (0, 1, 2, 3), (3, 2, 1, 0):
            self.write("a.obj", obj(rectangle(100, 100), [face], [WHITE, WHITE, WHITE, (255, 255, 254)]))
            self.assert_color(self.render("a.obj", *ABOVE), 0, 0, (240, 240, 240), 3)


class OnTheGpu(OnTheCpu):
    backend = "gpu"

    @classmethod
    def setUpClass(cls):
        cls.shaders = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="stippel-shaders-"))

    def setUp(self):
        """Compiling the shaders takes longer than any of these tests."""
        super().setUp()
        self.environment.update(MESA_SHADER_CACHE_DISABLE="false", MESA_SHADER_CACHE_DIR=self.shaders)


class Sameness(scenes.SceneCase):
    def setUp(self):
        super().setUp()
        vertices, faces = scenes.jittered_sheet(80, 120, 5)
        vertices[:, 2] = 6 * np.sin(vertices[:, 0] / 5)
        self.write("a.obj", obj(vertices, faces, np.abs(vertices) * 6))
        self.write("a.las", las.file(las.hills(30000)))
        self.scene({"file": "a.las"}, {"file": "a.obj"},
                   {"shape": "label", "text": "Mast", "position": [0, 0, 30]},
                   {"shape": "sphere", "size": 30, "position": [9, 0, 9],
                    "style": {"opacity": 0.6, "edges": True}},
                   {"shape": "cylinder", "size": 20, "position": [-25, 0, 9], "style": {"wireframe": True}},
                   style={"grid": True, "axes": True})
        self.expected = self.render("a.stippel")

    def test_threads_and_instruction_sets(self):
        for level, threads in ("baseline", 1), ("avx2", 5):
            self.assert_same_picture(self.render("a.stippel", "--threads", threads,
                                                 env={"STIPPEL_SIMD": level}),
                                     self.expected)

    def test_the_gpu(self):
        self.assertLess(pictures.changed_share(self.render("a.stippel", "--backend", "gpu"), self.expected,
                                               12), 0.005)
