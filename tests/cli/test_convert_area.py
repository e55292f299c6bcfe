"""Cropping and tiling."""
import json

import numpy as np

from support import USAGE, las, systems, written

OFFSET = np.array([1000, 2000, 0])


def ring(left, bottom, right, top):
    return [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]


def polygon(*rings, **members):
    return {"type": "Polygon", "coordinates": rings, **members}


def within(world, left, bottom, right, top):
    return ((world[:, :2] >= (left, bottom)) & (world[:, :2] <= (right, top))).all(axis=1)


class AreaCase(written.ConvertCase):
    """Points lie on whole numbers, so that there are some on every border."""

    def setUp(self):
        super().setUp()
        positions = np.random.default_rng(1).integers(-50, 51, (60000, 3))
        self.source = las.points(positions, scale=0.25, gps_time=np.arange(len(positions)))
        self.world = positions + OFFSET
        self.write("a.las", las.file(self.source, scale=0.25, offset=OFFSET))

    def area(self, geometry):
        return self.write("area.geojson", json.dumps(geometry).encode())


class Cropping(AreaCase):
    def assert_crop(self, area, wanted, *arguments):
        self.assertTrue(0 < wanted.sum() < len(wanted))
        self.assert_same(self.convert("a.las", "--crop", area, *arguments).records, self.source[wanted])

    def test_a_box_includes_its_edges(self):
        inside = within(self.world, 990, 1970, 1020, 2005)
        self.assert_crop("990,1970,1020,2005", inside)
        self.assert_crop("990,1970,-5,1020,2005,5", inside & (abs(self.world[:, 2]) <= 5))
        self.assert_crop("990,1970,1020,2005", inside & (self.world[:, 2] > 7), "--where", "z > 7")

    def test_a_box_beside_the_points_gives_an_empty_file(self):
        file = self.convert("a.las", "--crop", "0,0,1,1", to="out.laz")
        self.assertEqual(file.count, 0)
        self.assertIn("0 points", file.messages)

    def test_a_polygon_with_a_hole(self):
        outer, hole = (960.5, 1960.5, 1030.5, 2040.5), (980.5, 1990.5, 1000.5, 2010.5)
        self.assert_crop(self.area(polygon(ring(*outer), ring(*hole))),
                         within(self.world, *outer) & ~within(self.world, *hole))

    def test_slanted_edges_with_a_corner_level_with_points(self):
        diamond = [[1030.5, 2000], [1000, 2030.5], [969.5, 2000], [1000, 1969.5], [1030.5, 2000]]
        self.assert_crop(self.area(polygon(diamond)), abs(self.world - OFFSET)[:, :2].sum(axis=1) <= 30)

    def test_overlapping_polygons_add_up(self):
        boxes = (960.5, 1960.5, 990.5, 1990.5), (980.5, 1980.5, 1010.5, 2010.5), (1000.5, 2000.5, 1040.5,
                                                                                  2020.5)
        geometries = (polygon(ring(*boxes[0])), None,
                      {"type": "MultiPolygon", "coordinates": [[ring(*box)] for box in boxes[1:]]})
        features = [{"type": "Feature", "properties": {}, "geometry": each} for each in geometries]
        self.assert_crop(self.area({"type": "FeatureCollection", "features": features}),
                         np.any([within(self.world, *box) for box in boxes], axis=0))

    def test_polygons_in_another_system(self):
        places, box = systems.places(3000), (5.9998, 49.9997, 6.0003, 50.0001)
        places = places[(abs(np.tile(places[:, :2], 2) - box) > 1e-7).all(axis=1)]
        self.write("a.las", systems.file(systems.utm(places, 31), systems.UTM_31))
        self.source = self.convert("a.las").records
        self.assert_crop(self.area(polygon(ring(*box))), within(places, *box))
        corners = systems.web_mercator(np.array([[*corner, 0] for corner in ring(*box)]))[:, :2]
        named = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3857"}}
        self.assert_crop(self.area(polygon(corners.tolist(), crs=named)), within(places, *box))

    def test_mistakes(self):
        self.assertIn("XMIN,YMIN", self.refused("a.las", "--crop", "1,2,3", status=USAGE))
        self.assertIn("lowest X", self.refused("a.las", "--crop", "5,0,1,1", status=USAGE))
        self.assertIn("line 1", self.refused("a.las", "--crop", self.write("bad.json", b'{"type": ')))
        for geometry, words in (({"type": "Point", "coordinates": [1, 2]}, "no Polygon"),
                                (polygon([[1, 2], [3, "4"]]), "polygon 1")):
            self.assertIn(words, self.refused("a.las", "--crop", self.area(geometry)))
        self.assertIn("--crs", self.refused("a.las", "--crop", self.area(polygon(ring(5, 49, 6, 50))),
                                            status=USAGE))


class Tiling(AreaCase):
    def assert_tiles(self, size, output, pattern, arrange=lambda records: records):
        self.stippel("convert", "a.las", "--tile", size, "-o", output)
        corners = self.world[:, :2] // size * size
        names = {pattern.format(*corner): corner for corner in np.unique(corners, axis=0)}
        self.assertEqual(set(self.files()) - {"a.las"}, set(names))
        for name, corner in names.items():
            self.assert_same(arrange(self.read(name).records),
                             arrange(self.source[(corners == corner).all(axis=1)]))

    def test_each_point_is_in_one_tile_and_in_order(self):
        self.assert_tiles(25, "t.las", "t_{}_{}.las")

    def test_a_folder_gets_laz_tiles_also_west_of_zero(self):
        self.world -= OFFSET
        self.write("a.las", las.file(self.source, scale=0.25))
        self.assert_tiles(40, "new/tiles/", "new/tiles/tile_{}_{}.laz")

    def test_copc_tiles(self):
        self.assert_tiles(100, "t.copc.laz", "t_{}_{}.copc.laz", written.in_byte_order)

    def test_a_tile_never_replaces_an_input(self):
        (self.folder / "a.las").rename(self.folder / "t_1000_2000.las")
        self.assertIn("one of the inputs",
                      self.refused("t_1000_2000.las", "--tile", 100, to="t.las", status=USAGE))

    def test_tiles_smaller_than_the_grid_are_refused(self):
        self.assertIn("0.01", self.refused("a.las", "--tile", 0.01, status=USAGE))


class Surprises(written.ConvertCase):
    def setUp(self):
        super().setUp()
        records = las.points(np.linspace((0, 0, 0), (2, 0, 0), 21))
        self.write("a.las", las.file(records, offset=(770510, 0, 0)))

    def test_borders_of_a_size_that_is_not_exact(self):
        self.stippel("convert", "a.las", "--tile", 0.1, "-o", "tiles/a.las")
        self.assertEqual(len(list((self.folder / "tiles").iterdir())), 21)

    def test_older_tiles_are_mentioned(self):
        self.assertNotIn("older", self.stippel("convert", "a.las", "--tile", 1, "-o", "tiles/").stderr)
        self.assertIn("2 older", self.stippel("convert", "a.las", "--tile", 10, "--replace-tiles", "-o",
                                              "tiles/").stderr)

    def test_a_tile_with_other_points_is_kept(self):
        for _ in range(2):
            self.stippel("convert", "a.las", "--tile", 10, "-o", "tiles/")
        self.write("b.las", las.file(las.points([(3, 0, 0)]), offset=(770510, 0, 0)))
        self.assertIn("--replace-tiles", self.refused("b.las", "--tile", 10, to="tiles/", status=USAGE))

    def test_points_that_count_twice_are_mentioned(self):
        self.assertIn("twice", self.convert("a.las", "./a.las", to="b.las").messages)
        self.assertIn("twice", self.convert(".", to="c.las").messages)

    def test_a_crop_that_misses_says_where_the_points_are(self):
        self.assertIn("770510", self.convert("a.las", "--crop", "1,2,3,4").messages)
