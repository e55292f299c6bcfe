"""Changing coordinate systems and units, in files and in pictures."""
import numpy as np

from support import FAILED, USAGE, las, pictures, systems, written
from support.systems import FOOT, LONGITUDE_LATITUDE, METRE, METRES, US_FOOT, UTM_31, UTM_32, WEB_MERCATOR

PLACES = systems.places(300)
IN_31, IN_32 = systems.utm(PLACES, 31), systems.utm(PLACES, 32)
ROUNDING = 0.002  # to millimetres, in the input and in the output
EGM96, EGM2008 = 5773, 3855


def heights_in(unit, world):
    return world / (1, 1, METRES[unit])


class Converting(written.ConvertCase):
    def test_known_coordinates(self):
        self.write("a.las", systems.file(IN_31, UTM_31, intensity=np.arange(300)))
        for code, wanted, tolerance in ((UTM_32, IN_32, ROUNDING),
                                        (LONGITUDE_LATITUDE, PLACES, (3e-8, 3e-8, 1e-3)),
                                        (WEB_MERCATOR, systems.web_mercator(PLACES), ROUNDING)):
            for name in "out.las", "out.copc.laz":
                with self.subTest(code=code, name=name):
                    file = self.convert("a.las", "--to-crs", f"EPSG:{code}", to=name)
                    self.assert_near((file.world[np.argsort(file.records["intensity"])] - wanted) / tolerance,
                                     0, 1)
                    self.assertEqual(self.info(name)["crs"]["code"], f"EPSG:{code}")

    def test_from_degrees(self):
        self.write("a.las", systems.file(PLACES, LONGITUDE_LATITUDE))
        self.assert_near(self.convert("a.las", "--to-crs", "EPSG:32632").world, IN_32, ROUNDING)

    def test_the_same_system_changes_no_record(self):
        self.write("a.las", systems.file(IN_31, UTM_31))
        self.assert_same(self.convert("a.las", "--to-crs", "EPSG:32631").records,
                         self.convert("a.las").records)

    def test_into_feet(self):
        """Long Island's plane and NAVD88 heights exist both in metres and in feet."""
        world = IN_31 - IN_31[0] + (310000, 60000, 30)
        self.write("a.las", systems.file(world, 32118, vertical=5703))
        self.assert_near(self.convert("a.las", "--to-crs", "EPSG:2263+6360").world * METRES[US_FOOT], world,
                         ROUNDING)
        crs = self.info("out.las")["crs"]
        self.assertEqual((crs["horizontal_unit"], crs["vertical_unit"]), ("US survey foot",) * 2)

    def test_metres_across_and_feet_up(self):
        """Heights with a datum stay as they are. Others take the new system's unit."""
        in_feet = heights_in(US_FOOT, IN_31)
        for vertical, unit, wanted in (6360, "US survey foot", in_feet), (None, "metre", IN_31):
            self.write("a.las", systems.file(in_feet, UTM_31, US_FOOT, vertical))
            self.assert_near(self.convert("a.las", "--to-crs", "EPSG:32632").world[:, 2], wanted[:, 2],
                             ROUNDING)
            crs = self.info("out.las")["crs"]
            self.assertEqual(crs["vertical_unit"] or crs["horizontal_unit"], unit)

    def test_merged_files_take_the_system_of_the_first(self):
        self.write("a.las", systems.file(IN_31, UTM_31, METRE))
        self.write("b.las", systems.file(heights_in(FOOT, IN_32), UTM_32, FOOT))
        self.assert_near(self.convert("a.las", "b.las").world, np.vstack([IN_31, IN_31]), ROUNDING)

    def test_a_file_without_a_system_needs_crs(self):
        self.write("a.las", systems.file(IN_31, None))
        self.assertIn("--crs", self.refused("a.las", "--to-crs", "EPSG:32632"))
        self.assert_near(self.convert("a.las", "--crs", "EPSG:32631", "--to-crs", "EPSG:32632").world, IN_32,
                         ROUNDING)

    def test_crs_and_z_unit_replace_wrong_ones_and_move_nothing(self):
        self.write("a.las", systems.file(IN_31, UTM_32, METRE))
        file = self.convert("a.las", "--crs", "EPSG:32631", "--z-unit", "ft")
        self.assert_same(file.records, self.convert("a.las", to="plain.las").records)
        for crs in self.info("out.las")["crs"], self.info("a.las", "--crs", "EPSG:32631", "--z-unit",
                                                          "ft")["crs"]:
            self.assertIn("zone 31N", crs["name"])
            self.assertEqual(crs["vertical_unit"], "foot")

    def test_unknown_names(self):
        self.write("a.las", systems.file(IN_31, None))
        for option in "--crs", "--z-unit", "--to-crs":
            self.assertIn("furlong", self.refused("a.las", option, "furlong", status=USAGE))

    def test_a_datum_given_by_its_own_key_counts(self):
        """ED50 and UTM zone 31, once by its parts and once by its code."""
        by_parts = las.geotiff({systems.MODEL: 1, 2048: 32767, 2050: 6230, 3072: 32767,
                                3074: 16031, 3076: METRE})
        offset = IN_31[0].round()
        self.write("parts.las", las.file(las.points(IN_31 - offset, 3), offset=offset, vlrs=[by_parts]))
        self.write("code.las", systems.file(IN_31, 23031))
        expected = self.convert("code.las", "--to-crs", "EPSG:32631").world
        self.assertGreater(np.abs(expected - IN_31).max(), 50)
        self.assert_near(self.convert("parts.las", "--to-crs", "EPSG:32631").world, expected, ROUNDING)

    def test_an_unknown_datum_shift_is_mentioned(self):
        self.write("a.las", systems.file(IN_31, UTM_31))
        self.assertIn("no shift",
                      self.convert("a.las", "--to-crs", "+proj=utm +zone=32 +ellps=intl").messages)
        self.assertEqual(self.convert("a.las", "--to-crs", "EPSG:32632").messages, "")

    def test_an_installed_geoid_is_applied(self):
        # Debian's proj-data has EGM96: a head of 40 bytes, then quarter degrees from 180 W, 90 S.
        grid = np.fromfile("/usr/share/proj/egm96_15.gtx", ">f4", offset=40).reshape(721, 1440)
        geoid = grid[(90 + 50) * 4, (180 + 6) * 4]
        self.write("a.las", systems.file(IN_31, UTM_31, vertical=EGM96))
        heights = self.convert("a.las", "--to-crs", "EPSG:4979").world[:, 2]
        self.assertGreater(geoid, 40)
        self.assert_near(heights, IN_31[:, 2] + geoid, 0.005)

    def test_heights_above_the_ellipsoid_stay_tied_to_it(self):
        self.write("a.las", systems.file(PLACES, LONGITUDE_LATITUDE))
        self.write("b.las", systems.file(IN_31, UTM_31, vertical=EGM96))
        self.convert("a.las", "--crs", "EPSG:4979", "--to-crs", f"EPSG:{UTM_31}", to="c.las")
        heights = self.convert("b.las", "c.las").world[:, 2]
        self.assertTrue(40 < np.mean(heights[:300] - heights[300:]) < 55)
        self.assertIn("taken to be from EGM96", self.convert("b.las", "a.las").messages)

    def test_a_horizontal_system_leaves_the_files_heights(self):
        self.write("a.las", systems.file(IN_31, UTM_31, US_FOOT))
        self.assertEqual(self.info("a.las", "--crs", f"EPSG:{UTM_32}")["crs"]["vertical_unit"],
                         "US survey foot")

    def test_a_missing_horizontal_grid_is_named(self):
        self.environment.update(PROJ_NETWORK="OFF", PROJ_USER_WRITABLE_DIRECTORY=str(self.cache))
        self.write("a.las", systems.file(np.array([(400000, 300000, 0), (400010, 300010, 5)]), 27700))
        self.assertIn("OSTN15", self.convert("a.las", "--to-crs", "EPSG:4258").messages)

    def test_a_scale_meant_for_metres_is_refused_for_degrees(self):
        self.write("a.las", systems.file(IN_31, UTM_31))
        self.assertIn("degrees",
                      self.refused("a.las", "--to-crs", "EPSG:4326", "--scale", 0.01, status=USAGE))

    def test_a_missing_geoid_is_refused(self):
        self.environment.update(PROJ_NETWORK="OFF", PROJ_USER_WRITABLE_DIRECTORY=str(self.cache))
        self.write("a.las", systems.file(IN_31, UTM_31, vertical=EGM96))
        self.write("b.las", systems.file(IN_31, UTM_31, vertical=EGM2008))
        self.write("flat.las", systems.file(IN_31, UTM_31))
        for message in (self.refused("a.las", "--to-crs", f"EPSG:32631+{EGM2008}"),
                        self.refused("flat.las", "a.las", "b.las"),
                        self.stippel("render", "flat.las", "a.las", "b.las", "--timings",
                                     status=FAILED).stderr,
                        self.refused("a.las", "b.las"),
                        self.stippel("render", "a.las", "b.las", "-o", "out.png", status=FAILED).stderr):
            self.assertRegex(message, "grid .*egm08")


class LiningUp(written.ConvertCase):
    """Every point of a second layer must fall where it would if it were in the first layer's system."""

    def setUp(self):
        super().setUp()
        self.write("first.las", systems.file(IN_31[:3], UTM_31, METRE))
        self.write("same.las", systems.file(IN_31, UTM_31, METRE))

    def assert_lines_up(self, *arguments):
        middle = IN_31.mean(axis=0)
        view = *pictures.camera(middle + (60, -200, 110), middle), *pictures.PLAIN, "--color", "height", \
            "--range", "100,150"
        picture, wanted = self.render("first.las", *arguments, *view), self.render("first.las", "same.las",
                                                                                   *view)
        self.assertGreater(pictures.covered(wanted).sum(), 250)
        # Rounding carries a few across the border of a pixel.
        self.assertLess((abs(picture - wanted) > 8).any(axis=2).sum(), 20)

    def test_other_systems_and_units(self):
        for code, unit, world in ((UTM_32, METRE, IN_32), (UTM_31, FOOT, IN_31), (UTM_32, US_FOOT, IN_32),
                                  (LONGITUDE_LATITUDE, METRE, PLACES)):
            with self.subTest(code=code, unit=unit):
                self.assert_lines_up(self.write("b.las", systems.file(heights_in(unit, world), code, unit)))

    def test_the_files_of_a_folder(self):
        self.write("tiles/a.las", systems.file(IN_31[:150], UTM_31, METRE))
        self.write("tiles/b.las", systems.file(heights_in(FOOT, IN_32[150:]), UTM_32, FOOT))
        self.assert_lines_up("tiles")

    def test_crs_and_z_unit_apply_to_the_file_that_has_none(self):
        self.write("b.las", systems.file(heights_in(FOOT, IN_32), None))
        self.assert_lines_up("b.las", "--crs", "EPSG:32632", "--z-unit", "ft")
