"""Uncompressed files: headers, fields, extra bytes, metadata and damage."""
import numpy as np

from support import DAMAGED, DONE, FAILED, Case, las


def span(values):
    return values.min().item(), values.max().item()


class Headers(Case):
    def test_every_version(self):
        for minor, point_format in enumerate([0, 1, 3, 5, 8, 10]):
            with self.subTest(minor=minor):
                records = las.scrambled(50, point_format)
                scale, offset = (0.01, 0.5, 0.0001), (500000, -6000000, 12.5)
                self.write("a.las", las.file(records, minor, scale, offset, padding=b"\xdd\xcc"))
                self.assert_records("a.las", records)
                world = records["xyz"] * scale + offset
                for report in self.info("a.las"), self.info("a.las", "--stats"):
                    self.assertEqual(report["format"], f"LAS 1.{minor}, point format {point_format}")
                    self.assertEqual(report["points"], 50)
                    np.testing.assert_allclose([report["min"], report["max"]],
                                               [world.min(axis=0), world.max(axis=0)], rtol=1e-14)

    def test_a_count_past_32_bits(self):
        content = las.patched(las.file(las.scrambled(10, 6)), las.COUNT, "Q", 2**32 + 10)
        self.assertIn("4,294,967,306",
                      self.stippel("info", self.write("a.las", content), status=DAMAGED).stderr)

    def test_nonsense_is_refused_with_the_file_and_the_cause(self):
        good = las.file(las.scrambled(10, 1))
        for cause, content in [
            ("empty", b""),
            ("not a LAS", b"Lorem ipsum" * 50),
            ("cut short", good[:100]),
            ("version 2.2", las.patched(good, las.VERSION, "B", 2)),
            ("version 1.6", las.patched(good, las.VERSION + 1, "B", 6)),
            ("own size", las.patched(good, las.HEADER_SIZE, "H", 100)),
            ("never finished", las.patched(good, las.POINTS_POSITION, "I", 0)),
            ("cut short", las.patched(good, las.POINTS_POSITION, "I", 2**32 - 1)),
            ("point format 11", las.patched(good, las.POINT_FORMAT, "B", 11)),
            ("LASzip record", las.patched(good, las.POINT_FORMAT, "B", 129)),
            ("too short", las.patched(good, las.RECORD_BYTES, "H", 27)),
            ("scale 0", las.patched(good, las.SCALES, "d", 0)),
            ("scale nan", las.patched(good, las.SCALES, "d", np.nan)),
        ]:
            with self.subTest(cause):
                result = self.stippel("info", self.write("bad.las", content), status=FAILED)
                self.assertRegex(result.stderr, f"bad.las: .*{cause}")
                self.assertEqual(result.stdout, "")

    def test_no_byte_of_the_header_can_crash_it(self):
        good = las.file(las.scrambled(20, 7, [("a", "<u2")]), vlrs=[las.extra_bytes(las.extra_field("a", 3))],
                        evlrs=[las.vlr("someone", 1, b"12345")])
        for position in [*range(las.HEADER_SIZE, las.LEGACY_COUNT + 4), *range(las.SCALES, 255, 3),
                         *range(375, 375 + 60, 2)]:
            self.write(f"bad/{position}.las", las.patched(good, position, "B", good[position] ^ 0xFF))
        self.stippel("info", "bad", "--stats", status=FAILED)


class Fields(Case):
    def expected_ranges(self, records, legacy):
        def bits(column, shift, width):
            return span(records[column] >> shift & (1 << width) - 1)

        ranges = {name: span(records[name]) for name in records.dtype.names
                  if name not in ("xyz", "returns", "flags", "rgb")}
        ranges.update(zip("xyz", map(span, records["xyz"].T * las.SCALE)))
        if "rgb" in records.dtype.names:
            ranges.update(zip(("red", "green", "blue"), map(span, records["rgb"].T)))
        width, flags, shift = (3, "class", 5) if legacy else (4, "flags", 0)
        ranges.update(return_number=bits("returns", 0, width),
                      number_of_returns=bits("returns", width, width),
                      synthetic=bits(flags, shift, 1), key_point=bits(flags, shift + 1, 1),
                      withheld=bits(flags, shift + 2, 1),
                      scan_direction=bits("returns" if legacy else "flags", 6, 1),
                      edge_of_flight_line=bits("returns" if legacy else "flags", 7, 1))
        if legacy:
            return {**ranges, "class": bits("class", 0, 5)}
        return {**ranges, "overlap": bits("flags", 3, 1), "scanner_channel": bits("flags", 4, 2),
                "scan_angle": span(records["scan_angle"] * 0.006)}

    def test_every_field_of_every_format(self):
        # Two points leave the flags different from each other, and many fill whole vectors.
        for point_format in range(11):
            for count in 2, 1003:
                with self.subTest(point_format=point_format, count=count):
                    records = las.scrambled(count, point_format, seed=point_format)
                    found = self.fields(self.write("a.las", las.file(records)))
                    expected = self.expected_ranges(records, point_format < 6)
                    self.assertEqual(sorted(found), sorted(expected))
                    for name, ends in expected.items():
                        np.testing.assert_allclose(found[name], np.array(ends, float), rtol=1e-13,
                                                   err_msg=name)

    def test_statistics_are_the_same_at_every_level_and_thread_count(self):
        self.write("a.las", las.file(las.scrambled(110001, 10)))
        expected = self.info("a.las", "--stats", "--threads", 1)
        for level in "baseline", "avx2", "avx512":
            self.assertEqual(self.info("a.las", "--stats", "--threads", 3, env={"STIPPEL_SIMD": level}),
                             expected)

    def test_nan_is_no_part_of_a_range(self):
        self.write("some.las", las.file(las.points(np.eye(3), gps_time=[np.nan, 7, 5])))
        self.write("all.las", las.file(las.points(np.eye(3), gps_time=np.nan)))
        self.assertEqual(self.fields("some.las")["gps_time"], (5, 7))
        self.assertEqual(self.fields("all.las")["gps_time"], (None, None))


class ExtraBytes(Case):
    def test_every_type(self):
        types = ["u1", "i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "<f4", "<f8"]
        extra = [(f"field{code}", kind) for code, kind in enumerate(types, 1)]
        records = las.scrambled(40, 6, extra)
        described = las.extra_bytes(*(las.extra_field(name, code) for code, (name, _) in enumerate(extra, 1)))
        found = self.fields(self.write("a.las", las.file(records, vlrs=[described])))
        for name, _ in extra:
            np.testing.assert_allclose(found[name], np.array(span(records[name]), float), rtol=1e-13,
                                       err_msg=name)

    def test_scale_offset_and_no_data(self):
        records = las.scrambled(3, 1, [("depth", "<i2")])
        records["depth"] = -999, -20, 40
        described = las.extra_bytes(las.extra_field("depth", 4, scale=0.25, offset=100, no_data=-999))
        self.assertEqual(self.fields(self.write("a.las", las.file(records, vlrs=[described])))["depth"],
                         (95, 110))

    def test_descriptions_in_several_records_are_joined(self):
        records = las.scrambled(9, 6, [("a", "<u2"), ("pair", "u1", 2), ("c", "<i4"), ("rest", "u1")])
        self.write("a.las", las.file(records, evlrs=[las.extra_bytes(las.extra_field("c", 6))], vlrs=[
            las.extra_bytes(las.extra_field("a", 3)), las.extra_bytes(las.extra_field("pair", 11))]))
        self.assertEqual(list(self.fields("a.las").items())[-5:], [
            ("a", span(records["a"])), ("pair[0]", span(records["pair"][:, 0])),
            ("pair[1]", span(records["pair"][:, 1])), ("c", span(records["c"])),
            ("extra_byte_8", span(records["rest"]))])

    def test_undescribed_or_overdescribed_bytes_are_stepped_over(self):
        records = las.scrambled(30, 0, [("rest", "u1", 3)])
        for vlrs in [], [las.extra_bytes(las.extra_field("too long", 10))]:
            self.assert_records(self.write("a.las", las.file(records, vlrs=vlrs)), records)
            self.assertEqual(self.fields("a.las")["extra_byte_2"], span(records["rest"][:, 2]))


class Metadata(Case):
    def test_vlrs_and_evlrs_are_listed_and_are_not_points(self):
        records = las.scrambled(5, 6)
        self.write("a.las", las.file(records, vlrs=[las.vlr("sixteen letters.", 7, b"abc", "short")],
                                     evlrs=[las.vlr("other", 8, b"\1" * 70000, "long")]))
        self.assertEqual(self.info("a.las")["metadata"], [
            {"owner": "sixteen letters.", "id": 7, "description": "short", "bytes": 3, "extended": False},
            {"owner": "other", "id": 8, "description": "long", "bytes": 70000, "extended": True}])
        self.assert_records("a.las", records)

    def test_text_from_the_file_cannot_steer_the_terminal(self):
        self.write("a.las", las.file(las.scrambled(5, 0), vlrs=[(b"owner", 1, b"", b"\x1b[2J\xff caf\xe9")]))
        self.assertNotIn("\x1b", self.stippel("info", "a.las").stdout)
        self.assertIn("caf", self.info("a.las")["metadata"][0]["description"])

    def test_damaged_records_cost_no_points(self):
        records = las.scrambled(5, 6)
        good = las.file(records, evlrs=[las.vlr("other", 8, b"\1" * 100)])
        for cause, content in [("VLRs", las.patched(good, las.VLR_COUNT, "I", 2**32 - 1)),
                               ("EVLRs", good[:-50])]:
            self.assertIn(cause, self.assert_records(self.write("a.las", content), records, status=DAMAGED))


class Damage(Case):
    def test_a_cut_file_keeps_its_whole_records(self):
        records = las.scrambled(100, 3)
        good = las.file(records)
        for kept, part in (1, 0), (57, 33), (99, 1):
            self.write("cut.las", good[:las.points_position(good) + kept * records.itemsize + part])
            self.assertRegex(self.assert_records("cut.las", records[:kept], status=DAMAGED),
                             f"cut.las: .*cut short.* {kept} of 100 points")

    def test_a_stale_count_loses_no_points(self):
        records = las.scrambled(100, 1)
        for count in 0, 40:
            self.write("a.las", las.patched(las.file(records), las.LEGACY_COUNT, "I", count))
            self.assert_records("a.las", records, status=DAMAGED)

    def test_a_stale_count_with_stale_bounds(self):
        records = las.points(np.linspace((1, 1, 1), (900, 500, 20), 1000), 1)
        self.assert_records(self.write("a.las", las.file(records[:40]) + records[40:].tobytes()), records,
                            status=DAMAGED)

    def test_reserved_space_is_not_points(self):
        records = las.points(np.linspace((1, 1, 1), (900, 500, 20), 1000), 1)
        content, missing = las.file(records), 600 * records.itemsize + 22
        self.write("a.las", content[:-missing] + bytes(missing))
        self.assertIn("zeros", self.assert_records("a.las", records[:399], status=DAMAGED))

    def test_padding_after_the_points_is_not_points(self):
        records = las.scrambled(100, 1)
        self.assert_records(self.write("a.las", las.file(records) + bytes(280)), records, status=DONE)
