"""Generated meshes, GeoJSON and scene files that lie on the site of scans.py."""
import json

import numpy as np

from scans import BLUE, ORIGIN

SLAB = ORIGIN + (30, 75, 12)  # the middle of the slab
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])


def slab_corners():
    return [" ".join(map(str, corner)) for corner in SLAB + SQUARE * (10, 5, 0)]


def write_slab(path, colour=BLUE):
    """A level rectangle of 20 by 10, as a PLY file."""
    header = ["ply", "format ascii 1.0", "element vertex 4", *(f"property double {axis}" for axis in "xyz"),
              *(f"property uchar {name}" for name in ("red", "green", "blue")),
              "element face 2", "property list uchar int vertex_indices", "end_header"]
    vertices = [f"{corner} {' '.join(map(str, colour))}" for corner in slab_corners()]
    path.write_text("\n".join([*header, *vertices, "3 0 1 2", "3 0 2 3", ""]))
    return path


def write_textured_slab(path, texture):
    path.with_suffix(".mtl").write_text(f"newmtl skin\nmap_Kd {texture}\n")
    path.write_text("\n".join([f"mtllib {path.stem}.mtl", *(f"v {corner}" for corner in slab_corners()),
                               "vt 0 0", "vt 1 0", "vt 1 1", "vt 0 1", "usemtl skin",
                               "f 1/1 2/2 3/3 4/4", ""]))
    return path


def write_parcel(path):
    ring = (ORIGIN + (75, 20, 0) + SQUARE * 12)[[0, 1, 2, 3, 0], :2]
    path.write_text(json.dumps({"type": "Polygon", "coordinates": [ring.tolist()]}))
    return path


def camera(eye, target, **more):
    return {"eye": list(ORIGIN + eye), "target": list(ORIGIN + target), **more}


def write_scene(path, *layers, **more):
    path.write_text(json.dumps({"version": 1, "layers": layers, **more}))
    return path
