"""Mesh files made from the formats' specifications, and a reader of the PLY that stippel writes."""
import base64
import io
import json
import struct
import zipfile
from collections import namedtuple

import numpy as np
from PIL import Image

from . import pictures
from .case import FAILED
from .written import ConvertCase

Mesh = namedtuple("Mesh", "vertices faces")
# Its sides differ and its tip points along Z, so a wrong axis or sign shows.
SPIKE = Mesh([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 4)], [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)])
SQUARE = Mesh([(-40, -40, 0), (40, -40, 0), (40, 40, 0), (-40, 40, 0)], [(0, 1, 2), (0, 2, 3)])
SQUARE_UVS = [(0, 0), (1, 0), (1, 1), (0, 1)]
ON_THE_MAP = (654321.123, 5432109.876, 321.987)
# Of the texture, in reading order.
QUARTERS = [pictures.RED, pictures.GREEN, pictures.BLUE, pictures.WHITE]
PLY_TYPES = {"uchar": "B", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d"}
ENCODINGS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}


def moved(mesh, offset):
    return Mesh(np.add(mesh.vertices, offset).tolist(), mesh.faces)


def with_y_up(mesh):
    return Mesh([(x, z, -y) for x, y, z in mesh.vertices], mesh.faces)


def corners(mesh):
    return np.array(mesh.vertices, float)[np.array(mesh.faces)]


def words(values):
    return " ".join(map(str, np.ravel(np.array(values, object))))


def texture(kind="PNG", alpha=255):
    pixels = np.array([(*color, alpha) for color in QUARTERS], np.uint8).reshape(2, 2, 4)
    image, file = Image.fromarray(pixels.repeat(32, 0).repeat(32, 1)), io.BytesIO()
    image.convert("RGB" if alpha == 255 else "RGBA").save(file, kind)
    return file.getvalue()


def ply_elements(elements, encoding="ascii", comments=()):
    """`elements` maps each name to its columns, such as {"float x": [...], "list uchar int i": [[...]]}."""
    header, body = ["ply", f"format {encoding} 1.0", *(f"comment {text}" for text in comments)], []
    for name, columns in elements.items():
        rows = list(zip(*columns.values()))
        header += [f"element {name} {len(rows)}", *(f"property {column}" for column in columns)]
        for row in rows:
            layout, values = "", []
            for column, value in zip(columns, row):
                types = [PLY_TYPES[word] for word in column.split() if word in PLY_TYPES]
                layout += types[0] + types[1] * len(value) if types[1:] else types[0]
                values += [len(value), *value] if types[1:] else [value]
            order = ENCODINGS[encoding]
            body.append(struct.pack(order + layout, *values) if order else f"{words(values)}\n".encode())
    return "\n".join([*header, "end_header\n"]).encode() + b"".join(body)


def columns(kind, names, rows):
    return {f"{kind} {name}": column for name, column in zip(names.split(), zip(*rows))}


def ply(mesh, encoding="ascii", kind="double", vertex=(), face=(), comments=()):
    return ply_elements({"vertex": {**columns(kind, "x y z", mesh.vertices), **dict(vertex)},
                         "face": {"list uchar int vertex_indices": mesh.faces, **dict(face)}},
                        encoding, comments)


def obj(mesh):
    return "".join([*(f"v {words(vertex)}\n" for vertex in mesh.vertices),
                    *(f"f {words(np.add(face, 1))}\n" for face in mesh.faces)]).encode()


def textured_obj(library="square.mtl"):
    return "".join([f"mtllib {library}\n", *(f"v {words(vertex)}\n" for vertex in SQUARE.vertices),
                    *(f"vt {words(uv)}\n" for uv in SQUARE_UVS),
                    "usemtl skin\nf 1/1 2/2 3/3 4/4\n"]).encode()


def mtl(picture="skin.png"):
    return f"newmtl skin\nKd 0.2 0.4 0.6\nmap_Kd {picture}\n".encode()


def off(mesh, keyword="OFF", face_colors=None):
    return "".join([f"{keyword}\n{len(mesh.vertices)} {len(mesh.faces)} 0\n",
                    *(f"{words(vertex)}\n" for vertex in mesh.vertices),
                    *(f"{len(face)} {words([*face, *color])}\n"
                      for face, color in zip(mesh.faces, face_colors or [()] * len(mesh.faces)))]).encode()


def text_stl(mesh):
    facets = ("facet normal 0 0 0\nouter loop\n" + "".join(f"vertex {words(corner)}\n" for corner in facet)
              + "endloop\nendfacet\n" for facet in corners(mesh).tolist())
    return f"solid part\n{''.join(facets)}endsolid part\n".encode()


def binary_stl(mesh, header=b"", attribute=0):
    return struct.pack("<80sI", header, len(mesh.faces)) + b"".join(
        struct.pack("<12x9fH", *facet.ravel(), attribute) for facet in corners(mesh))


def gltf_parts(mesh, attributes=(), material=None, node=(), picture=None):
    """The document and its buffer. `attributes` maps glTF's names to arrays."""
    arrays = {"POSITION": np.array(mesh.vertices, "<f4"), **dict(attributes)}
    buffer, views, accessors = b"", [], []
    for name, array in [*arrays.items(), ("indices", np.array(mesh.faces, "<u4").reshape(-1, 1))]:
        accessors.append({"bufferView": len(views), "count": len(array),
                          "type": f"VEC{array.shape[1]}".replace("VEC1", "SCALAR"),
                          "componentType": {"B": 5121, "H": 5123, "I": 5125, "f": 5126}[array.dtype.char],
                          "normalized": array.itemsize < 4})
        views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": array.nbytes})
        buffer += array.tobytes() + bytes(-array.nbytes % 4)
    primitive = {"attributes": dict(zip(arrays, range(len(arrays)))), "indices": len(arrays)}
    document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
                "nodes": [{"mesh": 0, **dict(node)}], "meshes": [{"primitives": [primitive]}],
                "accessors": accessors, "bufferViews": views, "buffers": [{"byteLength": len(buffer)}]}
    if material is not None:
        primitive["material"], document["materials"] = 0, [material]
    if picture:
        document.update(textures=[{"source": 0}], images=[{"uri": picture}])
    return document, buffer


def data_uri(content, kind="application/octet-stream"):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def gltf_with_uri(document, uri):
    return json.dumps({**document, "buffers": [{**document["buffers"][0], "uri": uri}]}, indent=1).encode()


def gltf(mesh, **options):
    document, buffer = gltf_parts(mesh, **options)
    return gltf_with_uri(document, data_uri(buffer))


def glb(mesh, **options):
    document, buffer = gltf_parts(mesh, **options)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(buffer), len(text), b"JSON") + text + \
        struct.pack("<I4s", len(buffer), b"BIN") + buffer


def gltf_texturing(picture, **material):
    """The options that put a picture on SQUARE. In glTF, v runs down."""
    return {"attributes": {"TEXCOORD_0": np.array([(u, 1 - v) for u, v in SQUARE_UVS], "<f4")},
            "material": {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, **material},
            "picture": picture}


def collada(mesh, up="Z", metres=1):
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{metres}"/><up_axis>{up}_UP</up_axis></asset>
<library_geometries><geometry id="part"><mesh><source id="places">
<float_array id="numbers" count="{3 * len(mesh.vertices)}">{words(mesh.vertices)}</float_array>
<technique_common><accessor source="#numbers" count="{len(mesh.vertices)}" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="points"><input semantic="POSITION" source="#places"/></vertices>
<triangles count="{len(mesh.faces)}"><input semantic="VERTEX" source="#points" offset="0"/>
<p>{words(mesh.faces)}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="all"><node><instance_geometry url="#part"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#all"/></scene></COLLADA>""".encode()


def fbx_records(records, position):
    """Each is a name, a list of values, and the records inside it. Each begins with where it ends."""
    content = b""
    for name, values, *inner in records:
        packed = b"".join(
            struct.pack("<cI", b"S", len(value)) + value if isinstance(value, bytes) else
            struct.pack("<ci", b"I", value) if isinstance(value, int) else
            struct.pack("<cq", b"L", value) if isinstance(value, np.int64) else
            struct.pack("<c3I", value.dtype.char.encode(), value.size, 0, value.nbytes) + value.tobytes()
            for value in values)
        start = position + len(content) + 13 + len(name) + len(packed)
        body = fbx_records(inner, start) if inner else b""
        content += struct.pack("<3IB", start + len(body), len(values), len(packed), len(name))
        content += name.encode() + packed + body
    return content + bytes(13)


def fbx(mesh, up="Z"):
    """The binary form. A polygon's last index is stored as its complement."""
    indices = np.array([index for *others, last in mesh.faces for index in (*others, ~last)], "<i4")
    root, model, geometry = np.arange(3)
    return b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400) + fbx_records([
        ("FBXHeaderExtension", [], ("FBXVersion", [7400])),
        ("GlobalSettings", [], ("Properties70", [], ("P", [b"UpAxis", b"int", b"", b"", "XYZ".index(up)]))),
        ("Objects", [], ("Model", [model, b"part\0\1Model", b"Mesh"], ("Version", [232])),
         ("Geometry", [geometry, b"part\0\1Geometry", b"Mesh"],
          ("Vertices", [np.array(mesh.vertices, "<f8")]), ("PolygonVertexIndex", [indices]))),
        ("Connections", [], ("C", [b"OO", model, root]), ("C", [b"OO", geometry, model]))], 27)


def three_mf(mesh, method=zipfile.ZIP_DEFLATED, color=None):
    vertices = "".join('<vertex x="%s" y="%s" z="%s"/>' % tuple(vertex) for vertex in mesh.vertices)
    faces = "".join('<triangle v1="%d" v2="%d" v3="%d"/>' % tuple(face) for face in mesh.faces)
    materials = f'<basematerials id="2"><base name="a" displaycolor="{color}"/></basematerials>'
    start = f'{materials}<object id="1" pid="2" pindex="0"' if color else '<object id="1"'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("_rels/.rels", '<Relationships><Relationship Target="/3D/3dmodel.model" Id="model" '
                         'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
                         '</Relationships>')
        archive.writestr("3D/3dmodel.model", '<model unit="millimeter"><resources>'
                         f'{start} type="model"><mesh><vertices>{vertices}</vertices>'
                         f'<triangles>{faces}</triangles></mesh></object></resources>'
                         '<build><item objectid="1"/></build></model>')
    return file.getvalue()


# By a file name for each. The first group can hold doubles.
EXACT_MAKERS = {"text.ply": ply, "little.ply": lambda mesh: ply(mesh, "binary_little_endian"),
                "big.ply": lambda mesh: ply(mesh, "binary_big_endian"), "a.obj": obj, "a.off": off,
                "text.stl": text_stl}
MAKERS = {**EXACT_MAKERS, "binary.stl": binary_stl, "a.gltf": gltf, "a.glb": glb, "a.dae": collada,
          "a.fbx": fbx, "a.3mf": three_mf}


def read_written_ply(content):
    """The vertices and the faces, as arrays of records. Every face is a triangle."""
    header, body = content.split(b"end_header\n", 1)
    elements = []
    for keyword, *rest in map(str.split, header.decode().splitlines()):
        if keyword == "element":
            elements.append((int(rest[1]), []))
        elif keyword == "property" and rest[0] == "list":
            elements[-1][1].extend([(f"{rest[3]} count", PLY_TYPES[rest[1]]),
                                    (rest[3], PLY_TYPES[rest[2]], 6 if rest[3] == "texcoord" else 3)])
        elif keyword == "property":
            elements[-1][1].append((rest[1], PLY_TYPES[rest[0]]))
    (vertex_count, vertex_type), (face_count, face_type) = elements
    vertices = np.frombuffer(body, vertex_type, vertex_count)
    faces = np.frombuffer(body, face_type, offset=vertices.nbytes)
    assert len(faces) == face_count, f"{len(faces)} faces follow a count of {face_count}"
    return vertices, faces


def rgba(records):
    return np.stack([records[name] for name in ("red", "green", "blue", "alpha")], axis=1).tolist()


class MeshCase(ConvertCase):
    def as_ply(self, *arguments):
        """The vertices and faces that stippel reads."""
        self.stippel("convert", *arguments, "-o", "seen.ply")
        return read_written_ply((self.folder / "seen.ply").read_bytes())

    def triangles(self, *arguments):
        """The corners of each that stippel reads, with Z up."""
        vertices, faces = self.as_ply(*arguments)
        return np.stack([vertices[axis] for axis in "xyz"], axis=1).astype(float)[faces["vertex_indices"]]

    def unlit(self, *arguments, **options):
        """From above, where SQUARE is 80 pixels wide."""
        return self.render(*arguments, *pictures.from_above(), "--bare", "--shading", "unlit",
                           "--background", "black", **options)

    def assert_quarters(self, picture, expected=QUARTERS, tolerance=2):
        found = [pictures.color_at(picture, pictures.WIDTH // 2 + x, pictures.HEIGHT // 2 + y)
                 for y in (-20, 20) for x in (-20, 20)]
        self.assert_near(found, expected, tolerance)

    def write_textured_square(self, folder="."):
        self.write(f"{folder}/square.mtl", mtl())
        self.write(f"{folder}/skin.png", texture())
        return self.write(f"{folder}/square.obj", textured_obj())

    def failure(self, name, content, *arguments):
        """The message about a file that must be refused by name."""
        result = self.stippel("info", self.write(name, content), *arguments, status=FAILED)
        self.assertIn(f"{name}: ", result.stderr)
        self.assertEqual(result.stdout, "")
        return result.stderr
