"""Coordinate systems and units, and what they do to the picture."""
import numpy as np

from support import Case, las, pictures

MODEL, GEOGRAPHIC, PROJECTED, VERTICAL, VERTICAL_UNIT = 1024, 2048, 3072, 4096, 4099
WGS84 = ('GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
         'UNIT["degree",0.0174532925199433]]')
METRE, FOOT, US_FOOT = 'UNIT["metre",1]', 'UNIT["foot",0.3048]', 'UNIT["US survey foot",0.304800609601219]'


def projected(unit):
    return (f'PROJCS["Site grid",{WGS84},PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",3],'
            f'PARAMETER["scale_factor",1],{unit}]')


def compound(unit, vertical_unit):
    return (f'COMPD_CS["Site with heights",{projected(unit)},'
            f'VERT_CS["Heights",VERT_DATUM["Tide gauge",2005],{vertical_unit},AXIS["Up",UP]]]')


class Systems(Case):
    def crs(self, point_format=1, offset=(500000, 5000000, 0), **records):
        self.write("a.las", las.file(las.points(np.eye(3), point_format), 4, offset=offset, **records))
        return self.info("a.las")["crs"]

    def test_none(self):
        self.assertEqual(set(self.crs().values()), {None})

    def test_wkt_in_a_vlr_or_an_evlr(self):
        for place in "vlrs", "evlrs":
            crs = self.crs(6, **{place: [las.wkt(projected(FOOT))]})
            self.assertEqual((crs["name"], crs["horizontal_unit"]), ("Site grid", "foot"))

    def test_heights_in_a_unit_of_their_own(self):
        crs = self.crs(6, vlrs=[las.wkt(compound(METRE, US_FOOT))])
        self.assertEqual((crs["horizontal_unit"], crs["vertical_unit"]), ("metre", "US survey foot"))
        self.assertIn("metre across, US survey foot up", self.stippel("info", "a.las").stdout)

    def test_geotiff_keys(self):
        for keys, expected in [
            ({PROJECTED: 28992},
             {"name": "Amersfoort / RD New", "code": "EPSG:28992", "horizontal_unit": "metre"}),
            ({PROJECTED: 2992}, {"horizontal_unit": "foot"}),
            ({PROJECTED: 26910, VERTICAL: 6360},
             {"horizontal_unit": "metre", "vertical_unit": "US survey foot"}),
            ({PROJECTED: 26910, VERTICAL_UNIT: 9002}, {"vertical_unit": "foot"}),
        ]:
            with self.subTest(keys):
                crs = self.crs(vlrs=[las.geotiff({MODEL: 1, **keys})])
                self.assertEqual({key: crs[key] for key in expected}, expected)

    def test_the_header_says_which_of_the_two_counts(self):
        both = [las.geotiff({MODEL: 1, PROJECTED: 28992}), las.wkt(projected(METRE))]
        self.assertEqual(self.crs(1, vlrs=both)["name"], "Amersfoort / RD New")
        self.assertEqual(self.crs(6, vlrs=both)["name"], "Site grid")

    def test_a_broken_system_costs_nothing_else(self):
        self.assertIn("not valid WKT", self.crs(6, vlrs=[las.wkt('PROJCS["cut sh')])["note"])
        for payload in b"", b"\1", b"\1\0\1\0\0\0\xff\xff", b"\xff" * 64:
            self.assertIsNone(self.crs(vlrs=[las.vlr("LASF_Projection", 34735, payload)])["code"])

    def test_a_claim_of_degrees_is_checked_against_the_values(self):
        keys = [las.geotiff({MODEL: 2, GEOGRAPHIC: 4326})]
        self.assertEqual(self.crs(offset=(5, 52, 0), vlrs=keys)["horizontal_unit"], "degree")
        crs = self.crs(vlrs=keys)
        self.assertIsNone(crs["horizontal_unit"])
        self.assertIn("claims degrees", crs["note"])


class Shapes(Case):
    def aspect(self, view):
        width, height = pictures.extent(self.render("a.las", "--view", view, "--ortho", *pictures.PLAIN))
        return width * pictures.WIDTH / (height * pictures.HEIGHT)

    def test_degrees_are_drawn_in_local_metres(self):
        """At 60 degrees north, 0.002 by 0.001 degrees is a square of 111 m. It rises by as much."""
        positions = las.grid(1, 0.02) * (0.002, 0.001, 0)
        positions[:, 2] = positions[:, 1] * 111000
        scale = (1e-7, 1e-7, 0.01)
        for vlrs in [las.wkt(WGS84)], []:
            with self.subTest(named=bool(vlrs)):
                self.write("a.las", las.file(las.points(positions, 6, scale), scale=scale, offset=(10, 60, 0),
                                             vlrs=vlrs))
                self.assertAlmostEqual(self.aspect("top"), 1, delta=0.03)
                self.assertAlmostEqual(self.aspect("front"), 1, delta=0.03)
                message = self.stippel("render", "a.las", "--size", "8x8", "-o", "a.png").stderr
                self.assertIn("local frame", message)

    def test_heights_in_feet_are_not_stretched(self):
        wall = las.grid(30, 0.5)[:, [0, 2, 1]] / (1, 1, 0.3048)
        self.write("a.las", las.file(las.points(wall, 6), vlrs=[las.wkt(compound(METRE, FOOT))]))
        self.assertAlmostEqual(self.aspect("front"), 1, delta=0.03)
