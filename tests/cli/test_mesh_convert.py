"""`stippel convert` to PLY, OBJ and STL."""
import numpy as np

from support import FAILED, USAGE, interrupting, las, mesh_files as files
from support.mesh_files import SPIKE, SQUARE, Mesh, MeshCase

OUTPUTS = "out.ply", "out.obj", "out.stl"


def scattered(count, kind=float):
    random = np.random.default_rng(2)
    vertices = random.uniform(-1, 1, (count, 3)) * 10.0 ** random.integers(-9, 4, (count, 1))
    return Mesh(vertices.astype(kind).tolist(), np.arange(count).reshape(-1, 3).tolist())


def painted_square():
    return files.ply(SQUARE, vertex=files.columns("uchar", "red green blue", files.QUARTERS))


class Keeping(MeshCase):
    def through(self, name, *inputs):
        self.stippel("convert", *inputs, "-o", name)
        return name

    def test_floats_stay_the_same(self):
        mesh = scattered(3000, "f4")
        self.write("in.ply", files.ply(mesh, "binary_little_endian", "float"))
        for name in OUTPUTS:
            found = self.triangles(self.through(name, "in.ply"))
            self.assert_near(found.astype("f4"), files.corners(mesh), 0)

    def test_doubles_stay_the_same(self):
        near, far = scattered(3000), files.moved(scattered(300), files.ON_THE_MAP)
        for mesh, names in (near, OUTPUTS[:2]), (far, OUTPUTS):
            self.write("in.ply", files.ply(mesh, "binary_little_endian"))
            for name in names:
                self.assert_near(self.triangles(self.through(name, "in.ply")), files.corners(mesh), 0)

    def test_obj_has_no_needless_digits(self):
        mesh = Mesh([(0.1, -2.5, 100), (0.001, 0, 12.345), (7, 1234.5, -0.25)], [(0, 1, 2)])
        for kind in "float", "double":
            self.through("out.obj", self.write("in.ply", files.ply(mesh, "binary_big_endian", kind)))
            self.assertEqual(self.files()["out.obj"].split(b"\n", 1)[1], files.obj(mesh))

    def test_binary_stl_by_its_specification(self):
        self.through("out.stl", self.write("in.obj", files.obj(SQUARE)))
        content = self.files()["out.stl"]
        facets = np.frombuffer(content[84:], [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "<u2")])
        self.assertEqual(content[80:84], b"\2\0\0\0")
        self.assert_near(facets["corners"], files.corners(SQUARE))
        self.assert_near(facets["normal"], [(0, 0, 1)] * 2)

    def test_the_picture_stays_the_same(self):
        colors = files.columns("uchar", "red green blue alpha", [(200, 10, 30, 255), (0, 90, 255, 128)])
        self.write("vertices.ply", painted_square())
        self.write("faces.ply", files.ply(files.moved(SQUARE, (100, 0, 0)), face=colors))
        self.write("left.ply", painted_square().replace(b"\n-40", b"\n-140").replace(b"\n40", b"\n-60"))
        textured = self.write_textured_square("in")
        self.write("bitmap/square.obj", files.textured_obj())
        self.write("bitmap/square.mtl", files.mtl("skin.bmp"))
        self.write("bitmap/skin.bmp", files.texture("BMP"))
        for inputs in ["vertices.ply"], ["bitmap/square.obj"], ["faces.ply", textured, "left.ply"]:
            expected = self.unlit(*inputs)
            for name in "my out.ply", "my out.obj":
                with self.subTest(inputs=inputs, name=name):
                    self.assert_same_picture(self.unlit(self.through(name, *inputs)), expected)

    def test_a_texture_is_copied_as_it_came_and_converts_again(self):
        self.through("out.ply", self.through("out.obj", self.write_textured_square("in")))
        copies = [content for name, content in self.files().items() if name.startswith("out_")]
        self.assertEqual(copies, [files.texture()] * 2)

    def test_what_the_format_cannot_hold_is_said(self):
        self.write_textured_square()
        self.write("clear.ply", files.ply(SPIKE, vertex=files.columns("uchar", "red green blue alpha",
                                                                      [(1, 2, 3, 99)] * 4)))
        self.write("creased.obj", files.obj(SPIKE) + b"vn 0 0 1\nf 1//1 2//1 3//1\n")
        self.write("points.las", las.file(las.hills(10)))
        for inputs, name, said in [(["square.obj"], "out.stl", "STL cannot store textures"),
                                   (["clear.ply"], "out.stl", "STL cannot store colours"),
                                   (["clear.ply"], "out.obj", "OBJ cannot store the opacity of vertices"),
                                   (["creased.obj"], "out.ply", "PLY cannot store normals"),
                                   (["clear.ply", "points.las"], "out.ply", "1 layer was left out")]:
            self.assertIn(f"{name}: {said}", self.stippel("convert", *inputs, "-o", name).stderr)
        self.assertEqual(self.stippel("convert", "square.obj", "-o", "out.ply").stderr, "")


class Safety(MeshCase):
    def test_no_input_is_replaced(self):
        self.write_textured_square()
        self.write("other.obj", files.textured_obj("other-library.mtl"))
        self.write("other-library.mtl", files.mtl("out_ply_texture1.png"))
        self.write("out_ply_texture1.png", files.texture())
        self.write("copy.obj", files.textured_obj())
        (self.folder / "link.obj").symlink_to("square.obj")
        for source, name in [("square.obj", "square.obj"), ("square.obj", "link.obj"),
                             ("copy.obj", "square.obj"), ("other.obj", "out.ply")]:
            self.assertIn("input", self.refused(source, to=name, status=(FAILED, USAGE)))

    def test_companions_replace_only_their_own_kind(self):
        source = self.write_textured_square("in")
        others = [self.write(name, b"precious") for name in ("keep.mtl", "keep_obj_texture1.png")]
        self.stippel("convert", source, "-o", "keep.obj")
        self.assert_same_picture(self.unlit("keep.obj"), self.unlit(source))
        before = self.files()
        self.assertEqual([before[name] for name in others], [b"precious"] * 2)
        self.stippel("convert", source, "-o", "keep.obj")
        self.assertEqual(self.files(), before)

    def test_a_failure_leaves_every_file_as_it_was(self):
        self.write_textured_square()
        self.write("large.ply", files.ply(scattered(3000), "binary_little_endian"))
        self.write("bad.obj", b"v 0 0 0\nf 1 2 3\n")
        for name in OUTPUTS:
            self.write(name, b"an earlier result")
            self.assertIn("bad.obj", self.refused("square.obj", "bad.obj", to=name))
            self.assertIn(name, self.refused("square.obj", "large.ply", to=name,
                                             preexec_fn=interrupting.disk_full_after(10000)))

    def test_points_and_meshes_do_not_become_each_other(self):
        self.assertIn("it is a mesh", self.refused(self.write("a.obj", files.obj(SPIKE)), to="a.las"))
        self.write("a.las", las.file(las.hills(10)))
        self.assertIn("no mesh to write", self.refused("a.las", to="a.ply", status=(FAILED, USAGE)))
