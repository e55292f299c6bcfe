"""Whole LAZ files, in every variant of the container."""
import numpy as np

from support import DAMAGED, FAILED, Case, las, laz


class Variants(Case):
    def check(self, file):
        self.assert_records(self.write("a.laz", file.content), file.records)

    def test_every_format_and_item_version(self):
        for point_format in range(11):
            for version in (1, 2) if point_format < 6 else (3, 4):
                with self.subTest(point_format=point_format, version=version):
                    self.check(laz.File(las.scrambled(530, point_format, [("extra", "u1", 3)]), 50, version))

    def test_statistics_equal_those_of_the_uncompressed_twin(self):
        for point_format in 5, 10:
            records = las.scrambled(900, point_format, [("wide", "<f8")])
            vlrs = [las.extra_bytes(las.extra_field("wide", 10))]
            self.assertEqual(self.fields(self.write("a.laz", laz.File(records, 100, vlrs=vlrs).content)),
                             self.fields(self.write("a.las", las.file(records, vlrs=vlrs))))

    def test_compressor_1(self):
        for count in 1, 3000:
            self.check(laz.File(las.scrambled(count, 3), None, version=1))

    def test_variable_chunks(self):
        for point_format in 1, 7:
            self.check(laz.File(las.scrambled(3000, point_format), [700, 1, 2, 2100, 90, 7, 100]))
            self.assertEqual(self.info("a.laz")["chunks"], 7)

    def test_a_last_table_entry_for_no_points(self):
        self.check(laz.File(las.scrambled(30, 6), [10, 20, 0]))

    def test_a_chunk_size_of_0_means_variable(self):
        file = laz.File(las.scrambled(30, 6), [10, 20])
        self.write("a.laz", las.patched(file.content, file.payload_position + 12, "I", 0))
        self.assert_records("a.laz", file.records)

    def test_the_table_position_at_the_end(self):
        for point_format in 0, 6:
            self.check(laz.File(las.scrambled(250, point_format), 100, table_position_at_end=True))

    def test_evlrs_after_the_table(self):
        self.check(laz.File(las.scrambled(250, 6), 100, evlrs=[las.vlr("other", 1, b"\1" * 500)]))

    def test_no_points(self):
        for point_format in 0, 6:
            self.check(laz.File(las.scrambled(0, point_format)))

    def test_an_unknown_variant_is_refused_by_name(self):
        file = laz.File(las.scrambled(10, 1))
        for cause, at, value in [("compressor 4", 0, 4), ("compressor 3", 0, 3), ("coder 1", 2, 1),
                                 ("wrong length", 32, 9), ("item type 3", 34, 3), ("21 bytes", 36, 21),
                                 ("version 5", 38, 5)]:
            self.write("odd.laz", las.patched(file.content, file.payload_position + at, "H", value))
            self.assertRegex(self.stippel("info", "odd.laz", status=FAILED).stderr, f"odd.laz: .*{cause}")


class LongChunks(Case):
    """A chunk of over 2^20 points is not held in memory, but decoded run by run."""

    def check(self, point_format, chunks):
        records = np.zeros(2**20 + 5000, las.record_type(point_format))
        records["xyz"] = np.random.default_rng(1).integers(-9, 10, (len(records), 3)).cumsum(axis=0)
        file = laz.File(records, chunks)
        self.assert_records(self.write("a.laz", file.content), records)
        self.write("bad.laz", file.flipped(file.starts[1] - 5000))
        self.assert_records("bad.laz", records[len(file.points[0]):], status=DAMAGED)

    def test_compressor_1(self):
        self.check(0, None)

    def test_layered(self):
        self.check(6, 2**20 + 4000)
