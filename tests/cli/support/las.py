"""LAS files made from the specification, with none of stippel's code."""
import struct

import numpy as np

BASE_BYTES = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67]
HEADER_BYTES = [227, 227, 227, 235, 375, 393]
SCALE = 0.001

# Where the header keeps what tests like to damage.
VERSION, HEADER_SIZE, POINTS_POSITION, VLR_COUNT, POINT_FORMAT, RECORD_BYTES = 24, 94, 96, 100, 104, 105
LEGACY_COUNT, SCALES, BOUNDS, COUNT = 107, 131, 179, 247


def record_type(point_format, extra=()):
    """`extra` lists the extra bytes as numpy's (name, type)."""
    fields = [("xyz", "<i4", 3), ("intensity", "<u2"), ("returns", "u1")]
    if point_format < 6:
        fields += [("class", "u1"), ("scan_angle", "i1"), ("user_data", "u1")]
    else:
        fields += [("flags", "u1"), ("class", "u1"), ("user_data", "u1"), ("scan_angle", "<i2")]
    fields += [("point_source_id", "<u2")]
    if point_format not in (0, 2):
        fields += [("gps_time", "<f8")]
    if point_format in (2, 3, 5, 7, 8, 10):
        fields += [("rgb", "<u2", 3)]
    if point_format in (8, 10):
        fields += [("nir", "<u2")]
    if point_format in (4, 5, 9, 10):
        fields += [("wave_descriptor", "u1"), ("wave_position", "<u8"), ("wave_size", "<u4")]
        fields += [(f"wave_{name}", "<f4") for name in ("location", "dx", "dy", "dz")]
    return np.dtype(fields + list(extra))


def format_of(records):
    """Of the formats whose fields the records begin with, the longest."""
    fitting = [number for number in range(11)
               if records.dtype.descr[:len(record_type(number))] == record_type(number).descr]
    return max(fitting, key=BASE_BYTES.__getitem__)


def points(positions, point_format=7, scale=SCALE, code=None, **values):
    """Records at those distances from the file's offset. `code` is their class."""
    positions = np.reshape(positions, (-1, 3))
    records = np.zeros(len(positions), record_type(point_format))
    records["xyz"] = np.round(positions / scale)
    records["class"] = 1 if code is None else code
    for name, value in values.items():
        records[name] = value
    return records


def grid(side, step, z=0.0, middle=(0, 0)):
    """The positions of a level square."""
    along = np.linspace(-side / 2, side / 2, round(side / step) + 1)
    x, y = (axis.ravel() for axis in np.meshgrid(along + middle[0], along + middle[1]))
    return np.stack([x, y, np.broadcast_to(z, x.shape)], axis=1)


def hills(count, side=100, seed=1):
    """Records of a landscape in strips, as a scanner gives them, in which every kind of colour varies."""
    random = np.random.default_rng(seed)
    x, y = random.uniform(-side / 2, side / 2, count), np.linspace(-side / 2, side / 2, count)
    z = 4 * np.sin(x / 9) * np.cos(y / 7) + 6 * (random.random(count) < 0.03)
    return points(np.stack([x, y, z], axis=1), code=2 + (z > 2) * 4, intensity=(x / side + 0.5) * 4000,
                  rgb=random.integers(20000, 65536, (count, 3)), gps_time=np.arange(count) / 1000)


def scrambled(count, point_format, extra=(), seed=1):
    """Records in which every field varies, and has no NAN."""
    random = np.random.default_rng(seed)
    records = np.zeros(count, record_type(point_format, extra))
    for name in records.dtype.names:
        column = records[name]
        if column.dtype.kind == "f":
            column[...] = random.uniform(-1000, 1000, column.shape)
        else:
            limits = np.iinfo(column.dtype)
            column[...] = random.integers(limits.min, limits.max, column.shape, column.dtype, endpoint=True)
    records["xyz"] = random.integers(-500, 501, (count, 3)).cumsum(axis=0)
    return records


def vlr(owner, number, payload, description=""):
    """For the `vlrs` or `evlrs` of a file."""
    return owner.encode(), number, payload, description.encode()


def wkt(text):
    return vlr("LASF_Projection", 2112, text.encode() + b"\0")


def geotiff(keys):
    """`keys` maps GeoTIFF's key numbers to short values."""
    entries = [number for key in sorted(keys) for number in (key, 0, 1, keys[key])]
    return vlr("LASF_Projection", 34735, struct.pack(f"<{4 + len(entries)}H", 1, 1, 0, len(keys), *entries))


def extra_field(name, type_code, scale=None, offset=None, no_data=None, description=""):
    """One descriptor for `extra_bytes`. `no_data` is an integer."""
    options = (no_data is not None) | (scale is not None) << 3 | (offset is not None) << 4
    return struct.pack("<2xBB32s4xq64xd16xd16x32s", type_code, options, name.encode(), no_data or 0,
                       scale or 0,
                       offset or 0, description.encode())


def extra_bytes(*descriptors):
    return vlr("LASF_Spec", 4, b"".join(descriptors))


def pack_records(entries, length_type):
    return b"".join(struct.pack(f"<2x16sH{length_type}32s", owner, number, len(payload),
                                description) + payload
                    for owner, number, payload, description in entries)


def file(records, minor=None, scale=SCALE, offset=(0, 0, 0), vlrs=(), evlrs=(), padding=b"", compressed=None):
    """The bytes of a file in LAS 1.`minor`. `compressed(position)` gives what stands in for the records."""
    point_format = format_of(records)
    if minor is None:
        minor = 2 if point_format < 4 else 4
    header_size, count = HEADER_BYTES[minor], len(records)
    before = pack_records(vlrs, "H") + padding
    position = header_size + len(before)
    body = compressed(position) if compressed else records.tobytes()
    scales = np.broadcast_to(scale, 3)
    world = records["xyz"] * scales + offset if count else np.zeros((1, 3))
    bounds = np.stack([world.max(axis=0), world.min(axis=0)], axis=1).ravel()
    is_wkt = point_format >= 6 or minor == 5
    header = struct.pack("<4s2xH16x2B32x32s2HHIIBHI20x12d8xQIQ", b"LASF", 16 * is_wkt, 1, minor, b"the tests",
                         1,
                         2024, header_size, position, len(vlrs), point_format | (128 if compressed else 0),
                         records.itemsize, 0 if is_wkt else count, *scales, *offset, *bounds,
                         position + len(body) if evlrs else 0, len(evlrs), count)
    return header.ljust(header_size, b"\0")[:header_size] + before + body + pack_records(evlrs, "Q")


def patched(content, position, layout, *values):
    """A copy with those values, in the struct module's `layout`, written over it."""
    copy = bytearray(content)
    struct.pack_into("<" + layout, copy, position, *values)
    return bytes(copy)


def points_position(content):
    return struct.unpack_from("<I", content, POINTS_POSITION)[0]
