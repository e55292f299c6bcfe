"""glTF, FBX, COLLADA and 3MF."""
import numpy as np

from support import mesh_files as files
from support.mesh_files import SPIKE, SQUARE, MeshCase


def to_linear(colors):
    shares = np.divide(colors, 255)
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


class Axes(MeshCase):
    def test_they_stand_upright_and_info_keeps_their_own(self):
        lying, view = files.with_y_up(SPIKE), ("--bare", "--view", "front")
        upright = self.render(self.write("a.ply", files.ply(SPIKE)), *view)
        for name, content, up in [("y.gltf", files.gltf(lying), "y"), ("y.glb", files.glb(lying), "y"),
                                  ("y.fbx", files.fbx(lying, "Y"), "y"), ("z.fbx", files.fbx(SPIKE), "z"),
                                  ("y.dae", files.collada(lying, "Y"), "y"),
                                  ("z.dae", files.collada(SPIKE), "z"),
                                  ("z.3mf", files.three_mf(SPIKE), "z")]:
            with self.subTest(name):
                report, own = self.info(self.write(name, content)), (lying if up == "y" else SPIKE).vertices
                self.assertEqual(report["up"], up)
                self.assert_near([report["min"], report["max"]], [np.min(own, axis=0), np.max(own, axis=0)])
                self.assert_near(self.triangles(name), files.corners(SPIKE))
                self.assert_same_picture(self.render(name, *view), upright)

    def test_a_collada_unit_becomes_metres(self):
        self.assert_near(self.triangles(self.write("a.dae", files.collada(SPIKE, metres=0.25))),
                         files.corners(SPIKE) / 4)

    def test_a_mirroring_node_keeps_the_outside_out(self):
        normals = {"NORMAL": np.array([(0, 0, 1)] * 4, "<f4")}
        self.write("a.glb", files.glb(SQUARE, attributes=normals, node={"scale": [-1, 1, 1]}))
        self.assertEqual(self.as_ply("a.glb", "--up", "z")[0]["nz"].tolist(), [1] * 4)
        for a, b, c in self.triangles("a.glb", "--up", "z"):
            self.assertGreater(np.cross(b - a, c - a)[2], 0)

    def test_a_gltf_node_on_the_map_keeps_millimetres(self):
        matrix = [*np.eye(4)[:3].ravel(), *files.ON_THE_MAP, 1]
        turned = {"translation": files.ON_THE_MAP, "rotation": [0.707107, 0, 0, 0.707107], "scale": [2] * 3}
        lying = files.with_y_up(files.Mesh(np.divide(SPIKE.vertices, 2), SPIKE.faces))
        for mesh, node in (lying, turned), (SPIKE, {"matrix": matrix}):
            self.write("a.glb", files.glb(mesh, node=node))
            self.assertNotIn("warning", self.info("a.glb"))
            self.assert_near(self.triangles("a.glb", "--up", "z"), files.corners(SPIKE) + files.ON_THE_MAP)

    def test_nested_gltf_nodes_on_the_map(self):
        document, buffer = files.gltf_parts(SPIKE, node={"translation": [0.001, 0, 0]})
        document["nodes"] += [{}, {"translation": files.ON_THE_MAP, "children": [0]}]
        document["scenes"] = [{"nodes": [1, 2]}]
        self.write("a.gltf", files.gltf_with_uri(document, files.data_uri(buffer)))
        self.assert_near(self.info("a.gltf")["min"], np.add(files.ON_THE_MAP, (0.001, 0, 0)))

    def test_rounded_map_coordinates_are_a_warning(self):
        for name in "a.dae", "a.fbx", "a.3mf":
            self.write(name, files.MAKERS[name](files.moved(SPIKE, files.ON_THE_MAP)))
            self.assertIn("rounded to steps of 0.5", self.info(name)["warning"])


class Looks(MeshCase):
    def test_gltf_vertex_colors_are_linear_and_alpha_counts_when_blended(self):
        colors = [(255, 0, 0), (0, 128, 0), (64, 64, 200), (0, 0, 0)]
        linear = np.hstack([to_linear(colors), [[0.4]] * 4])
        for stored in linear.astype("<f4"), np.round(linear * 65535).astype("<u2"), \
                np.round(linear * 255).astype("u1"):
            cases = [(4, "BLEND", 102), (4, "OPAQUE", 255), (3, "BLEND", 255)]
            names = [self.write(f"{width}{mode}.glb", files.glb(
                SPIKE, attributes={"COLOR_0": stored[:, :width]}, material={"alphaMode": mode}))
                for width, mode, _ in cases]
            self.assert_near(files.rgba(self.as_ply(*names)[0]),
                             [(*color, alpha) for *_, alpha in cases for color in colors], 1)

    def test_gltf_material_color(self):
        factor = {"baseColorFactor": [*to_linear((200, 100, 50)), 0.5]}
        for mode, expected in ("OPAQUE", (200, 100, 50, 255)), ("BLEND", (200, 100, 50, 128)):
            material = {"pbrMetallicRoughness": factor, "alphaMode": mode}
            self.write("a.glb", files.glb(SQUARE, material=material))
            self.assert_near(files.rgba(self.as_ply("a.glb")[1]), [expected] * 2)

    def test_3mf_material_color(self):
        for color, expected in ("#FF8000", (255, 128, 0, 255)), ("#FF800040", (255, 128, 0, 64)):
            self.write("a.3mf", files.three_mf(SQUARE, color=color))
            self.assert_near(files.rgba(self.as_ply("a.3mf")[1]), [expected] * 2)

    def test_an_embedded_texture_whose_alpha_is_ignored(self):
        picture = files.data_uri(files.texture(alpha=100), "image/png")
        self.write("a.gltf", files.gltf(SQUARE, **files.gltf_texturing(picture)))
        self.assert_quarters(self.unlit("a.gltf", "--up", "z"))

    def test_textured_files_from_another_program(self):
        self.write_textured_square()
        for name, kind in ("a.fbx", "fbxa"), ("a.dae", "collada"), ("a.glb", "glb2"):
            with self.subTest(name):
                self.execute("assimp", "export", "square.obj", name, f"-f{kind}")
                picture = self.unlit(name, "--up", "z")
                tint = (124, 170, 203) if name == "a.glb" else 255  # only glTF multiplies by the colour
                self.assert_quarters(picture, np.multiply(files.QUARTERS, tint) / 255)

    def test_a_missing_texture_is_a_warning_and_a_missing_buffer_an_error(self):
        document, buffer = files.gltf_parts(SQUARE, **files.gltf_texturing("skin.png"))
        self.assertIn("data.bin", self.failure("a.gltf", files.gltf_with_uri(document, "data.bin")))
        self.write("data.bin", buffer)
        self.assertIn("the texture skin.png is missing", self.info("a.gltf")["warning"])
