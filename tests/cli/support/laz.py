"""LAZ files, put together here from chunks that stippel's encoder makes."""
import itertools
import struct
import subprocess

from . import las
from .case import BUILD

POINTWISE, CHUNKED, LAYERED = 1, 2, 3


def split_parts(stream):
    at = 0
    while at < len(stream):
        size, = struct.unpack_from("<I", stream, at)
        at += 4 + size
        yield stream[at - size:at]


class File:
    """`content` is the bytes. Chunk i holds `points[i]`, and lies from `starts[i]` up to `starts[i + 1]`.

    `chunks` is the points in a chunk, a list of them for variable chunks, or None for compressor 1.
    Other options are those of las.file.
    """

    def __init__(self, records, chunks=50000, version=None, table_position_at_end=False, vlrs=(), **options):
        point_format, count = las.format_of(records), len(records)
        layered, variable = point_format >= 6, isinstance(chunks, list)
        counts = chunks if variable else [count] if chunks is None else \
            [min(chunks, count - first) for first in range(0, count, chunks)]
        arguments = [point_format, records.itemsize - las.BASE_BYTES[point_format], version or 2 + layered,
                     POINTWISE if chunks is None else LAYERED if layered else CHUNKED,
                     0 if variable else chunks or 0, *counts]
        parts = subprocess.run([BUILD / "tests/compress-records", *map(str, arguments)],
                               input=records.tobytes(),
                               stdout=subprocess.PIPE, check=True).stdout
        self.payload, *coded, table = split_parts(parts)

        def body(position):
            first = position if chunks is None else position + 8
            self.starts = list(itertools.accumulate(map(len, coded), initial=first))
            if chunks is None:
                return b"".join(coded)
            stated = struct.pack("<q", self.starts[-1])
            if table_position_at_end:
                return b"".join([struct.pack("<q", -1), *coded, table, stated])
            return b"".join([stated, *coded, table])

        self.content = las.file(records, vlrs=[*vlrs, las.vlr("laszip encoded", 22204, self.payload)],
                                compressed=body, **options)
        self.records = records
        self.points = [records[end - size:end]
                       for size, end in zip(counts, itertools.accumulate(counts)) if size]
        self.table_position = self.starts[-1]
        self.payload_position = self.content.index(self.payload)

    def flipped(self, position, bits=0x55):
        return las.patched(self.content, position, "B", self.content[position] ^ bits)

    def with_table_position(self, stated):
        return las.patched(self.content, las.points_position(self.content), "q", stated)
