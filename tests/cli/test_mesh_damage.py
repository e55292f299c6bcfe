"""Mesh files that are wrong, cut off or too large."""
import struct
import zipfile
from unittest import mock

import numpy as np

from support import mesh_files as files
from support.mesh_files import MAKERS, SPIKE, Mesh, MeshCase


class Damage(MeshCase):
    def test_a_bad_index_is_placed(self):
        mesh = Mesh(SPIKE.vertices, [*SPIKE.faces[:2], (1, 2, 9), SPIKE.faces[3]])
        places = {"text.ply": "line 16, face 3 of 4: it names vertex 9, but there are 4",
                  "little.ply": "face 3 of 4: it names vertex 9", "big.ply": "face 3 of 4: it names vertex 9",
                  "a.obj": "line 7: a face names vertex 10", "a.off": "line 9: a face names vertex 9",
                  "a.gltf": "meshes[0].primitives[0], index 8: it names vertex 9",
                  "a.glb": "meshes[0].primitives[0], index 8: it names vertex 9",
                  "a.3mf": "face 3: it names vertex 9", "a.dae": "(9/4)", "a.fbx": "offset 0x"}
        for name, place in places.items():
            with self.subTest(name):
                self.assertIn(place, self.failure(name, MAKERS[name](mesh)))

    def test_other_bad_indices_in_obj(self):
        for face, cause in [("0 1 2", "vertex 0"), ("1 2 -5", "vertex -5"), ("1/1 2/1 3/2", "coordinate 2"),
                            ("1//1 2//7 3//1", "normal 7"), ("1 2 3.5", "whole number"), ("1 2", "fewer")]:
            content = files.obj(SPIKE) + f"vt 0 0\nvn 0 0 1\nf {face}\n".encode()
            self.assertRegex(self.failure("a.obj", content), f"line 11: .*{cause}")

    def test_cut_off_files(self):
        for name, make in MAKERS.items():
            with self.subTest(name):
                content = make(SPIKE)
                for size in 5, len(content) // 2, len(content) - (20 if name in ("text.stl", "a.fbx") else 4):
                    self.failure(name, content[:size])

    def test_a_damaged_3mf_archive(self):
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            for most_without_zip64 in zipfile.ZIP64_LIMIT, 0:
                with mock.patch("zipfile.ZIP64_LIMIT", most_without_zip64):
                    content = bytearray(files.three_mf(SPIKE, method))
                self.assertEqual(self.info(self.write("a.3mf", content))["triangles"], 4)
                content[content.index(b"PK\1\2") - 20] ^= 1
                self.assertIn("its part 3D/3dmodel.model is damaged", self.failure("a.3mf", content))

    def test_a_collada_index_that_is_not_a_whole_number(self):
        self.assertIn("line 11: an index is not a whole number",
                      self.failure("a.dae", files.collada(SPIKE).replace(b"<p>0", b"<p>0.5")))

    def test_empty_and_nonsense_files(self):
        noise = np.random.default_rng(1).bytes(3000)
        for extension in "ply obj stl off gltf glb fbx dae 3mf".split():
            with self.subTest(extension):
                self.assertIn("the file is empty", self.failure(f"a.{extension}", b""))
                self.failure(f"a.{extension}", noise)
                self.failure(f"a.{extension}", b"<html><body>Please log in</body></html>\n" * 5)

    def test_absurd_counts(self):
        for name, count, absurd in [("text.ply", b"vertex 4", b"vertex 4000000000000"),
                                    ("little.ply", b"vertex 4", b"vertex 999999999"),
                                    ("little.ply", b"face 4", b"face 999999999999999"),
                                    ("text.ply", b"\n3 0 2 1", b"\n2000000000 0 2 1"),
                                    ("a.off", b"4 4 0", b"4 99999999999 0"),
                                    ("a.off", b"\n3 0 2 1", b"\n2000000000 0 2 1"),
                                    ("binary.stl", struct.pack("<I", 4), struct.pack("<I", 2**32 - 1)),
                                    ("a.dae", b'count="12"', b'count="4294967295"'),
                                    ("a.dae", b'stride="3"', b'stride="2147483648"'),
                                    ("a.glb", b"\0\0JSON", b"\xff\xffJSON"),
                                    ("a.gltf", b'"count": 4', b'"count": 2000000000')]:
            with self.subTest(name=name, absurd=absurd):
                self.assertNotIn("memory", self.failure(name, MAKERS[name](SPIKE).replace(count, absurd, 1)))

    def test_counts_that_leave_data_over_are_a_warning(self):
        for name, count, fewer in [("text.ply", b"face 4", b"face 3"), ("big.ply", b"face 4", b"face 3"),
                                   ("a.off", b"4 4 0", b"4 3 0"), ("binary.stl", b"\4\0\0\0", b"\3\0\0\0")]:
            report = self.info(self.write(name, MAKERS[name](SPIKE).replace(count, fewer, 1)))
            self.assertEqual(report["triangles"], 3)
            self.assertIn("ignored", report["warning"])

    def test_a_ply_line_that_disagrees_with_the_header(self):
        for line in b"1 0 0 1", b"1 0":
            self.assertRegex(self.failure("a.ply", files.ply(SPIKE).replace(b"1 0 0", line)),
                             "line 11, vertex 2 of 4: .* values")

    def test_a_no_break_space_hides_no_line(self):
        for name, keyword, line in ("text.ply", "element face", 7), ("a.obj", "f 1", 5):
            content = MAKERS[name](SPIKE).replace(keyword.encode(), keyword.replace(" ", "\xa0").encode(), 1)
            self.assertRegex(self.failure(name, content), f"line {line}: .*no-break space")

    def test_a_coordinate_that_is_not_a_number(self):
        mesh = Mesh([*SPIKE.vertices[:3], (0, float("nan"), 0)], SPIKE.faces)
        for name in *files.EXACT_MAKERS, "binary.stl", "a.glb":
            self.assertIn("not a number", self.failure(name, MAKERS[name](mesh)))

    def test_points_without_faces(self):
        self.assertIn("no faces", self.failure("a.ply", files.ply(Mesh(SPIKE.vertices, []))))

    def test_a_mesh_larger_than_the_memory_limit(self):
        many = b"v 0 0 0\nv 1 0 0\nv 0 1 0\n" + (b"f" + b" 1 2 3" * 100 + b"\n") * 5000
        self.write("a.obj", many)
        self.assertRegex(self.refused("a.obj", "--memory", "64M", to="a.ply"), "a.obj: .*raise --memory")
        with open(self.folder / "a.stl", "wb") as file:
            file.truncate(65 << 20)
        self.assertRegex(self.stippel("info", "a.stl", "--memory", "64M", status=1).stderr,
                         "a.stl: .*raise --memory")
