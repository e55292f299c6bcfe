"""Converting and merging lose nothing."""
import os
import signal
import time

import numpy as np

from support import DAMAGED, USAGE, interrupting, las, laz, systems, written

EXTRA = [("amplitude", "<u2"), ("width", "<f4")]
DESCRIPTORS = las.extra_bytes(las.extra_field("amplitude", 3, scale=0.01, description="in dB"),
                              las.extra_field("width", 9))
NOTES = las.vlr("Surveyors", 7, bytes(range(256)), "field notes")
SYSTEM = las.geotiff({systems.MODEL: 1, systems.PROJECTED: systems.UTM_31})
WKT = las.wkt('LOCAL_CS["Quarry",LOCAL_DATUM["Peg",0],UNIT["metre",1]]')


class RoundTrips(written.ConvertCase):
    def test_every_format_keeps_its_records_and_metadata(self):
        for point_format in range(11):
            with self.subTest(point_format=point_format):
                records = las.scrambled(3000, point_format, EXTRA, seed=point_format)
                vlrs = [NOTES, SYSTEM if point_format < 6 else WKT, DESCRIPTORS]
                evlrs = [las.vlr("Surveyors", 8, bytes(range(256)) * 300, "long")] * (point_format >= 4)
                scale, offset = (0.01, 0.002, 0.00025), (500000.5, -3, 7)
                self.write("a.las", las.file(records, scale=scale, offset=offset, vlrs=vlrs, evlrs=evlrs))
                for file in self.convert("a.las", to="b.laz"), self.convert("b.laz", to="c.las"):
                    self.assert_same(file.records, records)
                    self.assertEqual([entry for entry in file.vlrs if entry[:2] != written.LASZIP], vlrs)
                    self.assertEqual(file.evlrs, evlrs)
                    self.assertEqual((file.point_format, file.minor, tuple(file.scale), tuple(file.offset)),
                                     (point_format, 2 if point_format < 4 else 4, scale, offset))

    def test_many_chunks_stay_in_order_on_any_threads(self):
        records = las.hills(260_001)
        self.write("a.las", las.file(records))
        one, many = (self.convert("a.las", "--threads", threads, to="b.laz") for threads in (1, 5))
        self.assert_same(many.records, records)
        self.assertTrue(one.content == many.content)
        self.assertLess(len(many.content), records.nbytes / 2)
        self.assert_same(self.convert("b.laz", "--threads", 5).records, records)

    def test_bytes_that_nothing_describes_and_values_that_are_no_numbers(self):
        records = las.scrambled(500, 1, [("unknown", "u1", (5,))])
        records["gps_time"].view("<u8")[:3] = 0x7FF0000000000001, 0xFFF8000000000123, 1 << 63
        self.write("a.las", las.file(records, padding=b"\xdd\xcc secret"))
        self.convert("a.las", to="b.laz")
        file = self.convert("b.laz")
        self.assert_same(file.records, records)
        self.assertTrue(file.content[:file.points_position].endswith(b"\xdd\xcc secret"))

    def test_every_version(self):
        for minor in range(6):
            records = las.scrambled(100, 6 if minor == 5 else 1)
            file = self.convert(self.write("a.las", las.file(records, minor)), to="b.laz")
            self.assertEqual(file.minor, minor)
            self.assert_same(file.records, records)

    def test_no_points(self):
        self.write("a.las", las.file(las.hills(0), vlrs=[NOTES]))
        for name in "b.las", "b.laz", "b.copc.laz":
            file = self.convert("a.las", to=name)
            self.assertEqual(file.count, 0)
            self.assertIn(NOTES, file.vlrs)

    def test_a_damaged_chunk_is_left_out_and_named(self):
        source = laz.File(las.hills(3000), 1000)
        self.write("cut.laz", source.content[:source.starts[2] + 100])
        file = self.convert("cut.laz", status=DAMAGED)
        self.assert_same(file.records, source.records[:2000])
        self.assertIn("cut.laz", file.messages)

    def test_nothing_is_said_when_all_is_kept(self):
        self.write("a.las", las.file(las.hills(5000)))
        self.assertEqual(self.convert("a.las").messages, "")

    def test_a_long_conversion_shows_a_bar_on_a_terminal(self):
        screen, terminal = (self.enterContext(open(end, "r+b", buffering=0)) for end in os.openpty())
        os.set_blocking(screen.fileno(), False)
        self.write("a.las", las.file(las.hills(60000)))
        process = interrupting.start(self, "convert", *["a.las"] * 20, "-o", "out.laz", stderr=terminal)
        interrupting.stop_while_writing(process, self.folder)
        time.sleep(1)  # a short one shows none
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.wait(), 0)
        self.assertRegex(screen.read() or b"", rb"Converting \[[#-]+\] +\d+%")

    def test_wrong_usage(self):
        self.write("a.las", las.file(las.hills(10)))
        self.assertIn(".copc.laz", self.refused("a.las", to="out.xyz", status=USAGE))
        for option, value in ("--tile", "0"), ("--tile", "big"), ("--scale", "-1"), ("--to-crs", "EPSG:0"):
            self.assertIn(value, self.refused("a.las", option, value, status=USAGE))


class Merging(written.ConvertCase):
    def test_alike_files_follow_each_other(self):
        parts = [las.scrambled(700, 3, seed=seed) for seed in range(3)]
        names = [self.write(f"tiles/{index}.las", las.file(part)) for index, part in enumerate(parts)]
        self.assert_same(self.convert("tiles").records, np.concatenate(parts))
        self.assert_same(self.convert(*names[::-1], to="b.laz").records, np.concatenate(parts[::-1]))

    def test_the_format_has_the_fields_of_all(self):
        for formats, wanted in ((1, 2), 3), ((0, 1), 1), ((2, 4), 5), ((3, 6), 7), ((8, 4), 10):
            with self.subTest(formats=formats):
                parts = [las.scrambled(300, number, seed=number) for number in formats]
                file = self.convert(*(self.write(f"{i}.las", las.file(part)) for i, part in enumerate(parts)))
                self.assertEqual(file.point_format, wanted)
                for part, merged in zip(parts, np.split(file.records, 2)):
                    for name in set(merged.dtype.names) - {"returns", "flags", "class", "scan_angle"}:
                        np.testing.assert_array_equal(merged[name],
                                                      part[name] if name in part.dtype.names else 0)

    def test_old_bit_fields_move_to_their_new_places(self):
        old, new = las.scrambled(2000, 1), las.scrambled(10, 6)
        merged = self.convert(self.write("old.las", las.file(old)),
                              self.write("new.las", las.file(new))).records
        self.assert_same(merged[2000:], new)
        merged = merged[:2000]
        np.testing.assert_array_equal(merged["class"], old["class"] & 31)
        np.testing.assert_array_equal(merged["returns"], old["returns"] & 7 | (old["returns"] >> 3 & 7) << 4)
        np.testing.assert_array_equal(merged["flags"], old["class"] >> 5 | old["returns"] & 0xC0)
        self.assert_near(merged["scan_angle"] * 0.006, old["scan_angle"], 0.0031)

    def test_scales_and_offsets_meet_on_a_grid_that_holds_all(self):
        grids = (0.01, (500000, 4000000, 0)), (0.001, (500123.5, 4000000.25, -20)), (0.0025, (499000, 4e6, 3))
        records = las.scrambled(500, 1)
        names = [self.write(f"{index}.las", las.file(records, scale=scale, offset=offset))
                 for index, (scale, offset) in enumerate(grids)]
        self.assert_near(self.convert(*names).world,
                         np.concatenate([records["xyz"] * scale + offset for scale, offset in grids]))

    def test_files_too_far_apart_are_refused_until_a_scale_is_given(self):
        records, offsets = las.scrambled(50, 0), [(0, 0, 0), (9e6, 0, 0)]
        names = [self.write(f"{i}.las", las.file(records, offset=offset)) for i, offset in enumerate(offsets)]
        self.assertIn("--scale 0.01", self.refused(*names))
        self.assert_near(self.convert(*names, "--scale", 0.01).world,
                         np.concatenate([records["xyz"] * las.SCALE + offset for offset in offsets]), 0.00501)

    def test_extra_bytes_are_matched_by_name(self):
        first, second = las.scrambled(200, 6, EXTRA), las.scrambled(200, 6, [("tree", "<i4"), EXTRA[1]],
                                                                    seed=2)
        self.write("a.las", las.file(first, vlrs=[DESCRIPTORS]))
        self.write("b.las", las.file(second, vlrs=[las.extra_bytes(las.extra_field("tree", 6),
                                                                   las.extra_field("width", 9))]))
        merged = self.convert("a.las", "b.las", to="out.laz", extra=[*EXTRA, ("tree", "<i4")]).records
        np.testing.assert_array_equal(merged["width"], np.concatenate([first["width"], second["width"]]))
        np.testing.assert_array_equal(merged["amplitude"][:200], first["amplitude"])
        np.testing.assert_array_equal(merged["tree"][200:], second["tree"])
        fields = self.fields("out.laz")
        self.assertEqual(list(fields)[-3:], ["amplitude", "width", "tree"])
        self.assertAlmostEqual(fields["amplitude"][1], first["amplitude"].max() * 0.01)

    def test_one_name_with_two_types_keeps_both(self):
        first, second = las.scrambled(50, 6, [("tree", "u1")]), las.scrambled(50, 6, [("tree", "<f8")])
        self.write("a.las", las.file(first, vlrs=[las.extra_bytes(las.extra_field("tree", 1))]))
        self.write("b.las", las.file(second, vlrs=[las.extra_bytes(las.extra_field("tree", 10))]))
        merged = self.convert("a.las", "b.las", extra=[("small", "u1"), ("large", "<f8")]).records
        np.testing.assert_array_equal(merged["small"][:50], first["tree"])
        np.testing.assert_array_equal(merged["large"][50:], second["tree"])

    def test_a_bad_file_stops_the_job_unless_it_is_in_a_folder(self):
        self.write("tiles/good.las", las.file(las.hills(100)))
        self.write("tiles/bad.las", b"LASF and no more")
        self.assertIn("bad.las", self.refused("tiles/good.las", "tiles/bad.las"))
        self.assertEqual(self.convert("tiles", status=DAMAGED).count, 100)


class Quirks(written.ConvertCase):
    def test_8_bit_colours_are_widened_beside_16_bit_ones(self):
        dim = las.points(np.eye(3), 3, rgb=[[0, 1, 2], [9, 9, 9], [4000, 0, 0]])
        self.write("dim.las", las.file(dim))
        self.write("8.las", las.file(las.points(np.eye(3), 3, rgb=(1, 128, 255))))
        self.write("16.las", las.file(las.points(np.eye(3), 3, rgb=50000)))
        file = self.convert("8.las", "dim.las", "16.las")
        self.assertEqual(file.records["rgb"].tolist(),
                         [[256, 32768, 65280]] * 3 + dim["rgb"].tolist() + [[50000] * 3] * 3)
        self.assertIn("256", file.messages)

    def test_waveforms_stay_where_the_header_points(self):
        for owner in "LASF_Spec", "LAS_Spec":
            points = las.file(las.scrambled(10, 4), minor=3)
            waves = las.pack_records([las.vlr(owner, 65535, b"some waves")], "Q")
            self.write("a.las", las.patched(las.patched(points, 6, "H", 2), 227, "Q", len(points)) + waves)
            file = self.convert("a.las")
            self.assertEqual(file.minor, 3)
            self.assertEqual(file.content[int.from_bytes(file.content[227:235], "little"):], waves)
