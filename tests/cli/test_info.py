"""`stippel info`, as text and as JSON."""
import json

import numpy as np

from support import DAMAGED, FAILED, Case, las, laz


def site():
    records = las.points(np.linspace((0, 0, 0), (12, 3.5, -1), 1500),
                         code=[2] * 1000 + [6] * 400 + [200] * 100,
                         returns=[0x11] * 1499 + [0xFF], intensity=np.arange(1500) + 7)
    return las.file(records, offset=(500000, 6000000, 10))


class Info(Case):
    def setUp(self):
        super().setUp()
        self.write("site.las", site())

    def test_text(self):
        result = self.stippel("info", "site.las")
        for line in ["site.las: 1,500 points", "LAS 1.4, point format 7", r"X +500000\.000 to 500012\.000",
                     r"Z +9\.000 to 10\.000", "Written by +the tests", "Units +unknown", "gps_time"]:
            self.assertRegex(result.stdout, line)
        self.assertEqual(result.stderr, "")

    def test_text_with_statistics(self):
        text = self.stippel("info", "site.las", "--stats").stdout
        for line in ["intensity +u16 +7 +1506", r"2 Ground +1,000 +66\.67%", "6 Building +400",
                     "200 User-defined +100", "15 +1 "]:
            self.assertRegex(text, line)

    def test_json(self):
        report = self.info("site.las")
        self.assertEqual([report[key] for key in ("file", "kind", "points", "min", "max")],
                         ["site.las", "points", 1500, [500000, 6000000, 9], [500012, 6000003.5, 10]])

    def test_json_with_statistics(self):
        report = self.info("site.las", "--stats")
        self.assertEqual(report["classes"], {"2": 1000, "6": 400, "200": 100})
        self.assertEqual(report["returns"], {"1": 1499, "15": 1})

    def test_statistics_come_from_the_points_and_not_the_header(self):
        self.write("wrong.las", las.patched(site(), las.BOUNDS, "6d", 1, 0, 1, 0, 1, 0))
        report = self.info("wrong.las", "--stats")
        self.assertEqual((report["points"], report["max"]), (1500, [500012, 6000003.5, 10]))
        self.assertIn("outside the bounds", self.stippel("info", "wrong.las", "--stats").stdout)

    def test_bounds_that_are_not_numbers_stay_valid_json(self):
        self.write("nan.las", las.patched(site(), las.BOUNDS, "2d", np.nan, -np.inf))
        json.loads(self.stippel("info", "--json", "nan.las").stdout, parse_constant=self.fail)

    def test_a_folder_is_its_scans_in_order(self):
        for name in "tiles/b.LAS", "tiles/deeper/c.las", "tiles/.hidden.las", "tiles/notes.txt":
            self.write(name, site())
        self.write("tiles/a.laz", laz.File(las.scrambled(0, 0)).content)
        reports = map(json.loads, self.stippel("info", "--json", "tiles").stdout.splitlines())
        self.assertEqual([(report["file"], report["points"]) for report in reports],
                         [("tiles/a.laz", 0), ("tiles/b.LAS", 1500), ("tiles/deeper/c.las", 1500)])
        self.assertIn("a.laz: 0 points", self.stippel("info", "tiles", "--stats").stdout)

    def test_a_bad_file_does_not_stop_the_others_and_sets_the_status(self):
        self.write("cut.las", site()[:-1])
        self.assertIn("site.las: 1,500", self.stippel("info", "cut.las", "site.las", status=DAMAGED).stdout)
        result = self.stippel("info", "absent.las", "cut.las", "site.las", status=FAILED)
        self.assertIn("site.las: 1,500", result.stdout)
        self.assertRegex(result.stderr, "absent.las: .*No such file")

    def test_odd_names_in_any_locale(self):
        for name in "été 東京.las", "-dash.las", "50%s.las":
            self.write(name, site())
            self.assertEqual(self.info("--", name, env={"LC_ALL": "C"})["file"], name)
