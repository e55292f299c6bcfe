"""--where means the same in every command, and its mistakes are pointed at."""
import numpy as np

from support import USAGE, las, pictures, written

EXTRA = [("pulse width", "<i2"), ("höhe", "<f4")]
DESCRIPTORS = las.extra_bytes(las.extra_field("pulse width", 4, scale=0.5, offset=10, no_data=7),
                              las.extra_field("höhe", 9))
OFFSET = (1000, 2000, 100)


def survey(count=4000):
    random = np.random.default_rng(1)
    records = las.scrambled(count, 7, EXTRA)
    # No two in one place, where either might be drawn.
    records["xyz"] = np.transpose(np.unravel_index(random.choice(81**3, count, replace=False), [81] * 3)) - 40
    records["class"] = random.integers(0, 10, count)
    records["pulse width"] = random.integers(-20, 20, count)
    return records


class Filters(written.ConvertCase):
    def setUp(self):
        super().setUp()
        self.source = survey()
        self.save("a.las", self.source)

    def save(self, name, records):
        return self.write(name, las.file(records, scale=0.25, offset=OFFSET, vlrs=[DESCRIPTORS]))

    def expressions(self):
        points = self.source
        x, y, z = (points["xyz"] * 0.25 + OFFSET).T
        code, intensity = points["class"].astype(int), points["intensity"].astype(int)
        width = np.where(points["pulse width"] == 7, np.nan, points["pulse width"] * 0.5 + 10)
        return {
            "class == 2 && z > 100": (code == 2) & (z > 100),
            "class == 2 || class == 6 && z <= 100": (code == 2) | (code == 6) & (z <= 100),
            "(class = 2 or class = 6) AND not z < 100": ((code == 2) | (code == 6)) & (z >= 100),
            "!(class != 3)": code == 3,
            "95 <= z < 101.25": (z >= 95) & (z < 101.25),
            "class in (1, 2 + 2, 9)": np.isin(code, (1, 4, 9)),
            "class not in (1, 4)": ~np.isin(code, (1, 4)),
            "x - 1000 - 2 * (y - 2000) / 4 >= -1": x - 1000 - (y - 2000) / 2 >= -1,
            "abs(z - 100) > 5 && intensity % 3 == 1": (abs(z - 100) > 5) & (intensity % 3 == 1),
            "return_number == number_of_returns": points["returns"] & 15 == points["returns"] >> 4,
            "withheld and !synthetic": points["flags"] & 5 == 4,
            "scan_angle > 30.001 && gps_time < 2.5e2":
                (points["scan_angle"] > 5000) & (points["gps_time"] < 250),
            "red > green": points["rgb"][:, 0] > points["rgb"][:, 1],
            "'pulse width' >= 12.5": width >= 12.5,
            '"pulse width" < 9 || höhe > 900': (width < 9) | (points["höhe"] > 900),
        }

    def test_convert_and_info(self):
        for where, wanted in self.expressions().items():
            with self.subTest(where):
                self.assertTrue(0 < wanted.sum() < len(wanted))
                self.assert_same(self.convert("a.las", "--where", where).records, self.source[wanted])
                report = self.info("a.las", "--where", where)
                self.assertEqual(report["points"], wanted.sum())
                self.assert_near(report["max"], self.source["xyz"][wanted].max(axis=0) * 0.25 + OFFSET)

    def test_render(self):
        view = *pictures.PLAIN, *pictures.camera(np.add(OFFSET, (31, -47, 23)), OFFSET), "--color", "rgb"
        for where, wanted in self.expressions().items():
            with self.subTest(where):
                self.assert_same_picture(self.render("a.las", *view, "--where", where),
                                         self.render(self.save("b.las", self.source[wanted]), *view))

    def test_a_decimal_equals_the_coordinate_that_is_written_so(self):
        self.write("b.las",
                   las.file(las.points([[0, 0, z / 100] for z in range(100)], scale=0.01), scale=0.01))
        for where, count in ("z == 0.35", 1), ("z <= 0.57", 58), ("z > 0.69", 30):
            self.assertEqual(self.info("b.las", "--where", where)["points"], count, where)

    def test_nothing_passes(self):
        self.assertEqual(self.info("a.las", "--where", "class > 99")["points"], 0)
        self.assertEqual(self.convert("a.las", "--where", "class > 99", to="out.laz").count, 0)
        self.assertEqual(pictures.color_count(self.render("a.las", "--bare", "--where", "class > 99")), 1)

    def test_files_without_the_field_give_no_points(self):
        self.write("b.las", las.file(las.hills(100), offset=OFFSET))
        self.assertEqual(self.convert("b.las", "a.las", "--where", "höhe < 500").count,
                         (self.source["höhe"] < 500).sum())

    def test_mistakes_are_pointed_at(self):
        commands = ["info"], ["render", "-o", "out.png"], ["convert", "-o", "out.las"]
        for marked in ("class == ^", "class == 2 ^z", "(z > 1^", "z > 1^)", "z > 1^,5", "z > ^1.2.3",
                       "class == 2 || ^6", "class in ^2", "^'pulse > 1", "höhe > 1 && ^clas == 2"):
            where = marked.replace("^", "")
            for command in commands:
                with self.subTest(where=where, command=command[0]):
                    message = self.stippel(*command, "a.las", "--where", where, status=USAGE).stderr
                    self.assertIn(f"\n  {where}\n  {' ' * marked.index('^')}^\n", message)
        self.assertEqual(list(self.files()), ["a.las"])

    def test_depth_and_length_are_limited(self):
        for where in "(" * 900 + "z > 1" + ")" * 900, "!" * 2000 + "z", "z" + " + z" * 20000:
            self.assertRegex(self.stippel("info", "a.las", "--where", where, status=USAGE).stderr,
                             "too deeply|longer than the limit")
