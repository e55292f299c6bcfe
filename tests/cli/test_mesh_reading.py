"""PLY, OBJ, STL and OFF, and what all mesh formats share."""
import csv
import json

import numpy as np

from support import CORPUS, mesh_files as files, nginx
from support.mesh_files import SPIKE, SQUARE, Mesh, MeshCase


class Geometry(MeshCase):
    def test_the_corpus_gives_its_manifests_values(self):
        manifest = CORPUS / "meshes/manifest.tsv"
        if not manifest.exists():
            self.skipTest(f"there is no corpus in {CORPUS}")
        rows = list(csv.DictReader(manifest.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
        result = self.stippel("info", "--json", "--stats", *(manifest.parent / row["file"] for row in rows))
        for row, report in zip(rows, map(json.loads, result.stdout.splitlines()), strict=True):
            with self.subTest(row["file"]):
                self.assertEqual((report["kind"], report["triangles"]), ("mesh", int(row["triangles"])))
                bounds = np.array([row["bounds_min"].split(","), row["bounds_max"].split(",")], float)
                self.assert_near([report["min"], report["max"]], bounds, 1e-6 * np.abs(bounds).max())

    def test_every_format_gives_the_same_triangles(self):
        names = [self.write(name, make(SPIKE)) for name, make in files.MAKERS.items()]
        self.assert_near(self.triangles(*names, "--up", "z"), [*files.corners(SPIKE)] * len(names))

    def test_map_coordinates_are_exact(self):
        mesh = files.moved(SPIKE, files.ON_THE_MAP)
        names = [self.write(name, make(mesh)) for name, make in files.EXACT_MAKERS.items()]
        self.assert_near(self.triangles(*names), [*files.corners(mesh)] * len(names), 0)

    def test_numbers_are_rounded_correctly(self):
        random = np.random.default_rng(1)
        numbers = random.uniform(-1, 1, 3000) * 10.0 ** random.integers(-12, 12, 3000)
        spelled = [f"%.{random.integers(22)}{random.choice(list('efgE'))}" % number for number in numbers]
        mesh = Mesh(np.reshape(spelled, (-1, 3)).tolist(), np.arange(999).reshape(-1, 3).tolist())
        self.assert_near(self.triangles(self.write("a.obj", files.obj(mesh))), files.corners(mesh), 0)

    def test_text_as_people_save_it(self):
        changes = {"crlf": lambda text: text.replace("\n", "\r\n").encode(),
                   "cr": lambda text: text.replace("\n", "\r").encode(),
                   "mark": lambda text: text.encode("utf-8-sig"), "wide": lambda text: text.encode("utf-16"),
                   "loose": lambda text: text.replace(" ", " \t").replace("\n", " \n\n ").encode(),
                   "upper": lambda text: text.upper().strip().encode(),
                   "commas": lambda text: text.replace(".5", ",5").encode()}
        mesh = files.moved(SPIKE, (0.5, 0.5, 0.5))
        names = [self.write(f"{change}-{name}", apply(files.MAKERS[name](mesh).decode()))
                 for name in ("text.ply", "a.obj", "a.off", "text.stl") for change, apply in changes.items()]
        self.assert_near(self.triangles(*names), [*files.corners(mesh)] * len(names))

    def test_contents_count_for_more_than_the_name(self):
        for content, expected in (files.ply(SPIKE), "PLY, text"), (files.glb(SPIKE), "glTF"), \
                (files.binary_stl(SPIKE, b"solid part"), "STL, binary"):
            self.assertEqual(self.info(self.write("a.obj", content))["format"], expected)

    def test_ply_strips_keep_their_sides_and_drop_their_joins(self):
        vertices = [(x, y, 0) for x in range(4) for y in (1, 0)]
        strips = {"list int int vertex_indices": [[0, 1, 2, 3, -1, 2, 3, 4, 5, 5, 4, 4, 5, 6, 7]]}
        for encoding in files.ENCODINGS:
            content = files.ply_elements({"vertex": files.columns("float", "x y z", vertices),
                                          "tristrips": strips}, encoding)
            self.assertEqual(signed_areas(self.triangles(self.write("a.ply", content))).tolist(), [0.5] * 6)

    def test_ply_passes_over_what_it_does_not_know(self):
        for encoding in files.ENCODINGS:
            content = files.ply_elements({
                "camera": {"list uchar float view": [[1, 2], []]},
                "face": {"ushort flags": [7] * 4, "list ushort uint vertex_index": SPIKE.faces},
                "vertex": {"uchar quality": [1] * 4, **files.columns("ushort", "x y z", SPIKE.vertices)}},
                encoding)
            self.assert_near(self.triangles(self.write("a.ply", content)), files.corners(SPIKE))

    def test_obj_with_relative_indices_and_joined_lines(self):
        self.write("a.obj", b"o part\nv 0 0 0 1\nv 1 0 0\nv 0 2 \\\n 0\nvn 0 0 1\nl 1 2\n"
                            b"f -3//1 -2//1 -1//1 # one\nv 0 0 4\nf 1 2 -1\n")
        self.assert_near(self.triangles("a.obj"), files.corners(Mesh(SPIKE.vertices, [(0, 1, 2), (0, 1, 3)])))

    def test_stl_corners_are_joined(self):
        for make in files.text_stl, files.binary_stl:
            self.assertEqual(self.info(self.write("a.stl", make(SPIKE)))["vertices"], 4)

    def test_a_folder_of_meshes(self):
        self.write_textured_square("parts/inner")
        self.write("parts/A.STL", files.binary_stl(SPIKE))
        self.write("parts/._A.STL", b"left by macOS")
        self.assert_near(self.triangles("parts"), [*files.corners(SPIKE), *files.corners(SQUARE)])
        self.assertEqual(len(self.stippel("info", "--json", "parts").stdout.splitlines()), 2)


def signed_areas(triangles):
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2] / 2


def star(random):
    count = random.integers(4, 40)
    return np.exp(2j * np.pi * (np.arange(count) + random.uniform(0, 0.9, count)) / count) * \
        random.uniform(0.05, 1, count)


def skyline(random):
    """On whole numbers, so that many corners lie in line."""
    count = random.integers(2, 12)
    floor, roof = ([complex(x + step, side * height) for x, height in enumerate(random.integers(1, 4, count))
                    for step in (0, 1)] for side in (-1, 1))
    return np.array(floor + roof[::-1])


def ring(random):
    """With a hole, which an edge joins to the outline."""
    outline = star(random)
    return np.concatenate([outline, outline[:1], outline[:1] / 2, outline[::-1] / 2])


class Polygons(MeshCase):
    def test_the_triangles_have_the_polygons_area_and_side(self):
        random = np.random.default_rng(4)
        vertices, faces, normals = [], [], []
        for index in range(900):
            outline = (star, skyline, ring)[index % 3](random)
            outline = np.roll(outline, random.integers(len(outline)))
            axes = np.linalg.qr(random.normal(size=(3, 3)))[0] if index % 2 else random.permutation(np.eye(3))
            faces.append(range(len(vertices), len(vertices) + len(outline)))
            vertices += (np.outer(outline.real, axes[0]) + np.outer(outline.imag, axes[1])).tolist()
            area = (outline.conj() * np.roll(outline, -1)).imag.sum() / 2
            normals.append(np.cross(axes[0], axes[1]) * area)
        found = self.triangles(self.write("a.obj", files.obj(Mesh(vertices, faces))))
        crossed = np.cross(found[:, 1] - found[:, 0], found[:, 2] - found[:, 0]) / 2
        starts = np.cumsum([0, *(len(face) - 2 for face in faces)])
        self.assertEqual(len(found), starts[-1])
        self.assert_near(np.add.reduceat(crossed, starts[:-1]), normals)
        self.assert_near(np.add.reduceat(np.linalg.norm(crossed, axis=1), starts[:-1]),
                         np.linalg.norm(normals, axis=1))


class Colors(MeshCase):
    def write_all(self, contents):
        return [self.write(f"mesh{index}", content) for index, content in enumerate(contents)]

    def test_vertex_colors(self):
        colors = np.array([(0, 0, 0), (255, 0, 51), (0, 102, 0), (10, 20, 30)])
        shares = Mesh(np.hstack([SPIKE.vertices, colors / 255]).tolist(), SPIKE.faces)
        whole = Mesh(np.hstack([SPIKE.vertices, colors]).tolist(), SPIKE.faces)
        plys = [files.ply(SPIKE, encoding, vertex=files.columns(kind, "red green blue", values.tolist()))
                for encoding in files.ENCODINGS
                for kind, values in (("uchar", colors), ("ushort", colors * 257), ("float", colors / 255))]
        contents = [*plys, files.obj(shares), files.obj(whole), files.off(shares, "COFF"),
                    files.off(whole, "COFF")]
        vertices, _ = self.as_ply(*self.write_all(contents))
        self.assertEqual(files.rgba(vertices), [[*color, 255] for color in colors.tolist()] * len(contents))

    def test_face_colors(self):
        plain, color = files.obj(SQUARE).replace(b"f", b"usemtl paint\nf"), [255, 0, 132]
        self.write("a.mtl", b"newmtl paint\nKd 1 0 0.5176\n")
        contents = [files.ply(SQUARE, face=files.columns("uchar", "red green blue", [color] * 2)),
                    files.off(SQUARE, face_colors=[color] * 2), b"mtllib a.mtl\n" + plain,
                    files.binary_stl(SQUARE, attribute=1 << 15 | 31 << 10 | 16),
                    files.binary_stl(SQUARE, b"COLOR=", attribute=16 << 10 | 31)]
        _, faces = self.as_ply(*self.write_all(contents))
        self.assertEqual(files.rgba(faces), [[*color, 255]] * 2 * len(contents))

    def test_obj_faces_before_a_material_have_none_unless_it_is_the_only_one(self):
        red, none = [255, 0, 0, 255], [255] * 4
        for others, more, expected in [(b"", b"", [red, red]),
                                       (b"newmtl other", b"usemtl red\nf 1 2 3", [none, none, red])]:
            self.write("a.mtl", b"newmtl red\nKd 1 0 0\n" + others)
            self.write("a.obj", b"mtllib a.mtl\n" + files.obj(SQUARE) + more)
            self.assertEqual(files.rgba(self.as_ply("a.obj")[1]), expected)

    def test_an_alpha_of_zero_throughout_is_opaque(self):
        for alphas, expected in ([0] * 4, [255] * 4), ([255, 128, 64, 255],) * 2:
            colors = files.columns("uchar", "red green blue alpha", [(9, 9, 9, alpha) for alpha in alphas])
            vertices, _ = self.as_ply(self.write("a.ply", files.ply(SPIKE, vertex=colors)))
            self.assertEqual(vertices["alpha"].tolist(), expected)


class Textures(MeshCase):
    def test_obj(self):
        self.assert_quarters(self.unlit(self.write_textured_square()))

    def test_ply_by_vertex_and_by_corner(self):
        self.write("my skin.png", files.texture())
        by_corner = np.array(files.SQUARE_UVS)[np.array(SQUARE.faces)].reshape(2, 6).tolist()
        for options in {"vertex": files.columns("float", "s t", files.SQUARE_UVS)}, \
                {"face": {"list uchar float texcoord": by_corner}}:
            content = files.ply(SQUARE, comments=["TextureFile my skin.png"], **options)
            self.assert_quarters(self.unlit(self.write("a.ply", content)))

    def test_names_as_exporters_write_them(self):
        self.write("square.obj", files.textured_obj(r"looks\square.mtl"))
        self.write("maps/my skin.png", files.texture())
        self.write("looks/beside.jpg", files.texture("JPEG"))
        for name in (r"MAPS\My Skin.PNG", r"C:\Users\me\maps\my skin.png", '"../maps/my skin.png"',
                     "-bm 1 -clamp on -s 1 1 1 maps/my skin.png", "beside.jpg"):
            with self.subTest(name):
                self.write("looks/square.mtl", files.mtl(name))
                report = self.info("square.obj")
                self.assertEqual((report["textures"], report.get("warning")), (1, None))

    def test_what_is_missing_or_damaged_is_a_warning(self):
        self.write("square.obj", files.textured_obj())
        self.assertIn("square.obj: the material library square.mtl is missing",
                      self.stippel("info", "square.obj").stderr)
        self.write("square.mtl", files.mtl())
        self.assertIn("the texture skin.png is missing",
                      self.stippel("convert", "square.obj", "-o", "a.stl").stderr)
        self.assert_quarters(self.unlit("square.obj"), [(51, 102, 153)] * 4)
        self.write("skin.png", b"no picture")
        self.assertIn("the texture skin.png cannot be read", self.stippel("info", "square.obj").stderr)

    def test_from_a_url(self):
        self.write_textured_square("site")
        document, buffer = files.gltf_parts(SQUARE, **files.gltf_texturing("my%20skin.png"))
        self.write("site/square.gltf", files.gltf_with_uri(document, "my%20data.bin"))
        self.write("site/my data.bin", buffer)
        self.write("site/my skin.png", files.texture())
        server = nginx.Server(self)
        for name in "square.obj", "square.gltf":
            self.assert_quarters(self.unlit(server.url(f"site/{name}"), "--up", "z"))

    def test_a_url_reaches_nothing_outside_its_folder(self):
        self.write_textured_square("site")
        self.write("other.png", files.texture())
        server = nginx.Server(self)
        for name in "../other.png", "%2e%2e/other.png", self.folder / "other.png", server.url("other.png"):
            self.write("site/square.mtl", files.mtl(name))
            self.assertIn("is missing", self.info(server.url("site/square.obj"))["warning"])
        self.assertEqual({request.path.split("/")[1] for request in server.take_requests()}, {"site"})
