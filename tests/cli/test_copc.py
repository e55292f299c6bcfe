"""COPC output obeys its specification, and is read by its hierarchy."""
import struct

import numpy as np

from support import las, nginx, pictures, systems, written

OFFSET = (500000, 4000000, 100)


class Copc(written.ConvertCase):
    def to_copc(self, records, *arguments, **options):
        self.write("a.las", las.file(records, **{"offset": OFFSET, **options}))
        file = self.convert("a.las", *arguments, to="a.copc.laz")
        self.assert_header(file)
        self.assert_hierarchy(file)
        return file

    def assert_header(self, file):
        self.assertEqual((file.minor, file.header_size, file.vlrs[0][:2]), (4, 375, written.COPC_INFO))
        self.assertIn(file.point_format, (6, 7, 8))
        self.assertTrue(file.content[6] & 16, "the newer formats must set the WKT bit")
        *_, spacing, root, root_size, first_time, last_time, reserved = \
            struct.unpack("<5d2Q2d88s", file.payload(written.COPC_INFO))
        self.assertEqual((first_time, last_time, reserved),
                         (file.records["gps_time"].min(), file.records["gps_time"].max(), bytes(88)))
        self.assertGreater(spacing, 0)
        self.assertIn(file.content[root:root + root_size], file.payload(written.COPC_HIERARCHY))
        self.assertEqual(struct.unpack_from("<I", file.payload(written.LASZIP), 12), (0xFFFFFFFF,),
                         "chunks must be of variable size")

    def assert_hierarchy(self, file):
        *centre, half = struct.unpack_from("<4d", file.payload(written.COPC_INFO))
        keys = [node[:4] for node in file.nodes()]
        self.assertEqual(len(set(keys)), len(keys))
        self.assertLessEqual({(level - 1, x // 2, y // 2, z // 2) for level, x, y, z in keys if level},
                             set(keys))
        first, position = 0, file.points_position + 8
        for node in file.nodes():
            if node.points == 0:
                self.assertEqual((node.position, node.size), (0, 0))
                continue
            self.assertEqual(node.position, position)
            # A chunk begins with its first record as it is, and its number of points.
            self.assertTrue(file.content.startswith(
                file.records[first].tobytes() + struct.pack("<I", node.points), position))
            side = 2 * half / 2**node.level
            corner = np.array(centre) - half + side * np.array(node[1:4])
            inside = file.world[first:first + node.points] - corner
            self.assertTrue(-1e-8 <= inside.min() and inside.max() <= side + 1e-8, node)
            first, position = first + node.points, position + node.size
        self.assertEqual((first, position),
                         (file.count, *struct.unpack_from("<q", file.content, file.points_position)))

    def assert_same_points(self, file, records):
        self.assert_same(written.in_byte_order(file.records), written.in_byte_order(records))

    def test_a_landscape_has_levels_and_an_even_top(self):
        records = las.hills(400_000)
        file = self.to_copc(records, "--threads", 3)
        self.assert_same_points(file, records)
        nodes = [node for node in file.nodes() if node.points]
        levels = np.repeat([node.level for node in nodes], [node.points for node in nodes])
        self.assertGreater(levels.max(), 1)
        spread = np.histogram2d(*file.world[levels == 0, :2].T, bins=5)[0]
        self.assertGreater(spread.min(), spread.max() / 3)
        again = self.convert("a.las", "--threads", 1, "--memory", "64M", to="b.copc.laz")
        self.assert_hierarchy(again)
        self.assert_same_points(again, records)

    def test_every_format_and_its_extra_bytes(self):
        notes = las.vlr("Surveyors", 8, b"kept" * 20000)
        for point_format, wanted in enumerate([6, 6, 7, 7, 6, 7, 6, 7, 8, 6, 8]):
            with self.subTest(point_format=point_format):
                records = las.scrambled(500, point_format, [("tree", "<u4")])
                file = self.to_copc(records, minor=4, vlrs=[las.extra_bytes(las.extra_field("tree", 5))],
                                    evlrs=[notes])
                self.assertEqual(file.point_format, wanted)
                self.assertIn(notes, file.evlrs)
                before, after = self.fields("a.las"), self.fields("a.copc.laz")
                self.assert_near(after.pop("scan_angle"), before.pop("scan_angle"), 0.0031)
                self.assertEqual({name: after.get(name) for name in before}, before)

    def test_awkward_shapes(self):
        line = np.linspace(0, 1, 80000)[:, None]
        for name, positions in {"one point": [1, 2, 3], "one place": 0 * line + (1, 2, 3),
                                "a pole": line * (0, 0, 50),
                                "strays": np.vstack([line * (1, 1, 0), [-2e6] * 3, [2e6] * 3])}.items():
            with self.subTest(name):
                records = las.points(positions, 6)
                records["gps_time"] = np.arange(len(records))
                self.assert_same_points(self.to_copc(records), records)

    def test_axes_with_different_scales(self):
        records = las.hills(100_000)
        self.assert_same_points(self.to_copc(records, scale=(0.01, 0.0003, 0.025)), records)

    def test_geotiff_keys_become_wkt(self):
        keys = las.geotiff({systems.MODEL: 1, systems.PROJECTED: systems.UTM_31})
        file = self.to_copc(las.scrambled(100, 1), vlrs=[keys])
        self.assertIn(b"UTM zone 31N", file.payload((b"LASF_Projection", 2112)))

    def test_a_copy_has_no_stale_hierarchy(self):
        records = las.hills(100_000)
        self.to_copc(records)
        for name, wanted in ("b.laz", 0), ("b.las", 0), ("b.copc.laz", 2):
            file = self.convert("a.copc.laz", to=name)
            self.assertEqual([entry[0] for entry in file.vlrs + file.evlrs].count(b"copc"), wanted)
            self.assert_same_points(file, records)
        self.assert_hierarchy(file)

    def test_only_what_is_needed_is_fetched(self):
        records = las.hills(3_000_000, side=1000)
        self.write("a.las", las.file(records))
        self.stippel("convert", "a.las", "-o", "a.copc.laz")
        size, server = (self.folder / "a.copc.laz").stat().st_size, nginx.Server(self)
        url, close = server.url("a.copc.laz"), pictures.camera((300, 300, 40), (300, 300, 0))

        def fetched_share():
            return sum(request.size for request in server.take_requests()) / size
        picture = self.render(url, *close, *pictures.PLAIN)
        self.assertLess(fetched_share(), 0.25)
        self.assert_same_picture(picture, self.render("a.las", *close, *pictures.PLAIN, "--all-points"))
        self.render(url, "--size", "100x60")
        self.assertLess(fetched_share(), 0.25)
        inside = (abs(records["xyz"][:, :2] - 300_000) <= 10_000).all(axis=1)
        self.assert_same_points(self.convert(url, "--crop", "290,290,310,310"), records[inside])
        self.assertLess(fetched_share(), 0.25)
