"""Reading what stippel writes, by the LAS and COPC specifications."""
import struct
from collections import namedtuple

import numpy as np

from . import las
from .case import FAILED, Case

LASZIP, COPC_INFO, COPC_HIERARCHY = (b"laszip encoded", 22204), (b"copc", 1), (b"copc", 1000)
Node = namedtuple("Node", "level x y z position size points")


def unpack_records(content, position, count, length_type):
    """As las.vlr makes them."""
    layout, entries = struct.Struct(f"<2x16sH{length_type}32s"), []
    for _ in range(count):
        owner, number, size, description = layout.unpack_from(content, position)
        position += layout.size + size
        entries.append((owner.rstrip(b"\0"), number, content[position - size:position],
                        description.rstrip(b"\0")))
    return entries


class File:
    """`decompress()` gives the bytes of a LAZ file's records. `extra` is as for las.record_type."""

    def __init__(self, content, decompress, extra=None):
        self.content = content
        self.minor = content[las.VERSION + 1]
        self.header_size, self.points_position, vlr_count, stated_format, record_bytes, self.count, \
            *self.by_return = struct.unpack_from("<HIIBHI5I", content, las.HEADER_SIZE)
        self.point_format, self.compressed = stated_format & 63, stated_format >= 128
        self.scale, self.offset = np.frombuffer(content, "<f8", 6, las.SCALES).reshape(2, 3)
        self.max, self.min = np.frombuffer(content, "<f8", 6, las.BOUNDS).reshape(3, 2).T
        self.vlrs, self.evlrs = unpack_records(content, self.header_size, vlr_count, "H"), []
        if self.minor >= 4:
            evlr_position, evlr_count, self.count, *self.by_return = \
                struct.unpack_from("<QIQ15Q", content, las.COUNT - 12)
            self.evlrs = unpack_records(content, evlr_position, evlr_count, "Q")
        spare = record_bytes - las.BASE_BYTES[self.point_format]
        layout = las.record_type(self.point_format, extra or ([("spare", "u1", (spare,))] if spare else []))
        assert layout.itemsize == record_bytes, f"records have {record_bytes} bytes, not {layout.itemsize}"
        self.records = np.frombuffer(decompress(), layout) if self.compressed else \
            np.frombuffer(content, layout, self.count, self.points_position)
        self.world = self.records["xyz"] * self.scale + self.offset

    def payload(self, kind):
        return next(entry[2] for entry in self.vlrs + self.evlrs if entry[:2] == kind)

    def nodes(self):
        """Of a COPC file, in the order of their chunks."""
        pages, found = [struct.unpack_from("<QQ", self.payload(COPC_INFO), 40)], []
        for position, size in pages:
            for node in map(Node._make, struct.iter_unpack("<4iQii", self.content[position:position + size])):
                if node.points == -1:
                    pages.append((node.position, node.size))
                else:
                    found.append(node)
        return sorted(found, key=lambda node: node.position)


def in_byte_order(records):
    """For comparing records whose order does not matter."""
    return np.sort(records.view(f"S{records.itemsize}"))


class ConvertCase(Case):
    def read(self, name, extra=None):
        """Also checks that the header tells the truth."""
        file = File((self.folder / name).read_bytes(), lambda: self.records(name).stdout, extra)
        self.assertEqual(file.compressed, name.lower().endswith(".laz"))
        self.assertEqual(len(file.records), file.count)
        if file.count:
            self.assert_near([file.min, file.max], [file.world.min(axis=0), file.world.max(axis=0)])
        numbers = file.records["returns"] & (7 if file.point_format < 6 else 15)
        self.assertEqual(file.by_return,
                         np.bincount(numbers, minlength=16)[1:len(file.by_return) + 1].tolist())
        return file

    def convert(self, *arguments, to="out.las", extra=None, **options):
        """The file that was written. Its `messages` are what was said."""
        messages = self.stippel("convert", *arguments, "-o", to, **options).stderr
        file = self.read(to, extra)
        file.messages = messages
        return file

    def refused(self, *arguments, to="out.las", status=FAILED, **options):
        """Returns the messages of a conversion that must fail and leave every file as it was."""
        before = self.files()
        messages = self.stippel("convert", *arguments, "-o", to, status=status, **options).stderr
        self.assertTrue(self.files() == before, f"files changed: {sorted(self.files())}")
        return messages

    def assert_same(self, records, expected):
        self.assertEqual(len(records), len(expected))
        self.assertTrue(records.tobytes() == expected.tobytes(), "the records differ")

    def assert_near(self, positions, expected, tolerance=1e-7):
        np.testing.assert_allclose(positions, expected, rtol=0, atol=tolerance)
