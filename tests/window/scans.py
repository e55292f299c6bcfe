"""Generated LAS files whose pictures are easy to judge, and the means to judge them."""
import struct

import numpy as np

RECORD = np.dtype([("xyz", "<i4", 3), ("intensity", "<u2"), ("returns", "u1"), ("class", "u1"),
                   ("angle", "i1"), ("user_data", "u1"), ("source", "<u2"), ("rgb", "<u2", 3)])
HEADER_SIZE = 227
SCALE = 0.001
ORIGIN = np.array([500000.0, 4000000.0, 100.0])
GREY, RED, GREEN, BLUE, YELLOW = (110, 110, 110), (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
ROOF = ORIGIN + (70, 60, 10)  # the middle of the red square


def square(x, y, z, side, step, colour, code, intensity=0):
    """A level square of points around (x, y), counted from ORIGIN."""
    along = np.arange(-side / 2, side / 2 + step / 2, step)
    east, north = (axis.ravel() for axis in np.meshgrid(along + x, along + y))
    records = np.zeros(east.size, RECORD)
    records["xyz"] = np.round(np.stack([east, north, np.full(east.size, z)], axis=1) / SCALE)
    records["rgb"] = np.array(colour) * 257
    records["returns"], records["class"], records["intensity"] = 9, code, intensity
    return records


def site():
    """Grey ground of 100 by 100, a red roof in the north-east and a green tree in the south-west."""
    ground = square(50, 50, 0, 100, 1, GREY, 2)
    ground["intensity"] = ground["xyz"][:, 0] // 100
    ground["user_data"] = ground["xyz"][:, 1] // 1000
    return np.concatenate([ground, square(70, 60, 10, 10, 0.5, RED, 6, 900),
                           square(25, 30, 5, 10, 0.5, GREEN, 5, 100)])


def annex(colour=BLUE, x=50):
    """Has one class and no intensity, and lies above the site."""
    records = square(x, 85, 3, 10, 0.5, colour, 1)
    records["rgb"][0] = 0
    return records


def write(path, records, claimed_points=None, epsg=None):
    count = len(records) if claimed_points is None else claimed_points
    world = records["xyz"] * SCALE + ORIGIN if len(records) else np.zeros((1, 3))
    bounds = np.stack([world.max(axis=0), world.min(axis=0)], axis=1).ravel()
    keys = struct.pack("<2x16s2H32x8H", b"LASF_Projection", 34735, 16, 1, 1, 0, 1, 3072, 0, 1, epsg) \
        if epsg else b""
    header = struct.pack("<4s20x2B64x2HHIIBHI20x12d", b"LASF", 1, 2, 1, 2024, HEADER_SIZE,
                         HEADER_SIZE + len(keys), bool(keys), 2, RECORD.itemsize, count, *[SCALE] * 3,
                         *ORIGIN,
                         *bounds)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + keys + records.tobytes())
    return path


def write_endless(path, points=1_000_000_000):
    """The roof, and then a hole in the file: it takes no room, and longer to read than any test waits."""
    roof = square(70, 60, 10, 2, 0.025, RED, 6)  # small, so that its first dot is where all of it will be
    write(path, roof, points)
    with open(path, "r+b") as file:
        file.seek(HEADER_SIZE + (points - 1) * RECORD.itemsize)
        file.write(roof[:1].tobytes())  # or it would count as cut short
    return path


def mask(picture, colour):
    return (np.abs(picture[..., :3] - np.array(colour, np.int16)) <= 12).all(axis=2)


def area(picture, colour):
    return int(mask(picture, colour).sum())


def middle(picture, colour):
    """Of the pixels of that colour, as (x, y); NaN if there are none."""
    rows, columns = np.nonzero(mask(picture, colour))
    return np.array([columns.mean(), rows.mean()]) if rows.size else np.full(2, np.nan)


def near(a, b, tolerance=3):
    return bool(np.linalg.norm(np.subtract(a, b)) <= tolerance)


def changed_share(a, b):
    return float((a != b).any(axis=2).mean()) if a.shape == b.shape else 1.0
