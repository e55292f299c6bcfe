"""Help, wrong usage and exit statuses."""
from support import FAILED, USAGE, Case, las


class Usage(Case):
    def setUp(self):
        super().setUp()
        self.write("a.las", las.file(las.hills(100)))

    def assert_refused(self, arguments, word):
        result = self.stippel(*arguments, status=USAGE)
        self.assertIn(word, result.stderr)
        self.assertEqual(result.stdout, "")
        self.assertEqual(list(self.files()), ["a.las"])

    def test_help_and_version(self):
        self.assertRegex(self.stippel("--version").stdout, r"^stippel \d+\.\d+\.\d+\n$")
        for command, option in ("info", "--stats"), ("render", "--point-size"), ("demo", "town"):
            self.assertIn(f"stippel {command}", self.stippel("--help").stdout)
            self.assertIn(option, self.stippel(command, "--help").stdout)

    def test_wrong_commands(self):
        for line, word in [("rendr a.las", "rendr"), ("info", "needs a file"), ("info a.las --jsn", "--jsn"),
                           ("render -o a.png", "needs a file"), ("render a.las", "-o"),
                           ("render a.las -o a.bmp", ".png"), ("demo moon -o a.png", "town")]:
            with self.subTest(line):
                self.assert_refused(line.split(), word)

    def test_wrong_values_name_their_option(self):
        for option in ["--size 0x10", "--size 100", "--size 99999x2", "--view up", "--camera 1,2,3",
                       "--camera 1,2,3,1,2,3", "--camera 0,0,1,0,0,0 --view top", "--fov 180", "--fov nan",
                       "--colormap plaid", "--range 3,3", "--range 1", "--point-size 0",
                       "--background #12345",
                       "--hide-classes 256", "--backend tpu", "--threads 0", "--memory 1K", "--memory lots",
                       "--turntable -1"]:
            with self.subTest(option):
                self.assert_refused(["render", "a.las", "-o", "a.png", *option.split()], option.split()[0])

    def test_an_unknown_field_lists_the_known_ones(self):
        self.assert_refused(["render", "a.las", "-o", "a.png", "--color", "smell"], "gps_time")

    def test_a_folder_without_scans(self):
        self.write("empty/notes.txt", b"")
        self.assertIn("empty", self.stippel("info", "empty", status=FAILED).stderr)

    def test_a_full_standard_output_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            self.assertIn("standard output", self.stippel("info", "a.las", stdout=full, status=FAILED).stderr)

    def test_the_window_without_a_display_points_to_render(self):
        self.assertIn("render", self.stippel("a.las", status=FAILED, env={"GDK_BACKEND": "x11"}).stderr)
