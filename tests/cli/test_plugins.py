"""Plug-ins: writing, compiling, finding and running them. Compiling is slow, so most cases share one."""
import json
import re
import tempfile
from pathlib import Path

import numpy as np

from support import FAILED, ROOT, USAGE, las
from support.written import ConvertCase

EXTRA = [("value", "<f4")]


class Plugins(ConvertCase):
    @classmethod
    def setUpClass(cls):
        cls.shared_cache = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="stippel-cache-"))

    def setUp(self):
        super().setUp()
        self.environment.update(XDG_CACHE_HOME=self.shared_cache, CC="cc")
        self.installed = Path(self.environment["XDG_DATA_HOME"]) / "stippel/plugins"
        self.positions = np.random.default_rng(1).uniform(0, 9.9, (400, 3)).round(2)
        self.write("a.las", las.file(las.points(self.positions)))
        self.trials = str(ROOT / "tests/plugins/trials.c")

    def numbers(self, *arguments, **options):
        return json.loads(self.stippel("run", *arguments, "--json", **options).stdout)

    def install(self, name, text):
        self.installed.mkdir(parents=True, exist_ok=True)
        (self.installed / name).write_text(text)

    def test_a_new_plugin_runs_by_its_path_and_is_never_overwritten(self):
        self.stippel("plugin", "new", "mine")
        numbers = self.numbers("./mine.c", "a.las", "-o", "out.las", "--radius", "1.505")
        near = np.linalg.norm(self.positions[:, None, :2] - self.positions[:, :2], axis=2) <= 1.505
        expected = self.positions[:, 2] - np.where(near, self.positions[:, 2], np.inf).min(axis=1)
        self.assert_near(self.read("out.las", EXTRA).records["value"], expected, 1e-5)
        self.assert_near(numbers["highest_m"], expected.max(), 1e-5)
        [described] = self.numbers("mine.c")["algorithms"]
        self.assertEqual((described["name"], described["writes"], described["parameters"][0]["kind"]),
                         ("mine", ["relief"], "length"))
        self.assertIn("no algorithm", self.stippel("run", "mine", "a.las", status=USAGE).stderr)
        self.write("mine.c", b"precious")
        self.stippel("plugin", "new", "mine", status=FAILED)
        self.assertEqual(self.files()["mine.c"], b"precious")

    def test_the_manual_shows_the_example(self):
        self.assertIn((ROOT / "examples/relief.c").read_text(), (ROOT / "docs/plugins.md").read_text())

    def test_it_is_compiled_again_only_after_an_edit_or_a_clearing(self):
        self.write("counting", b'#!/bin/sh\necho >>compiled\nexec cc "$@"\n')
        (self.folder / "counting").chmod(0o700)
        self.environment.update(CC="./counting", XDG_CACHE_HOME=str(self.cache))
        self.write("my code/mine.c", b'''#include <stippel/plugin.h>
            static const stp_algorithm MINE = {
            #include "the name.h"
            };
            STP_PLUGIN(.algorithms = {&MINE});''')
        for name in "first", "other":
            self.write("my code/the name.h", f'"{name}"'.encode())
            for _ in range(2):
                self.assertEqual(self.numbers("my code/mine.c")["algorithms"][0]["name"], name)
        self.assertEqual(self.files()["compiled"], b"\n\n")
        self.assertEqual(len(list(self.cache.rglob("*.so"))), 1)
        self.stippel("cache", "clear")
        self.assertEqual(list(self.cache.rglob("*.so")), [])

    def test_broken_plugins_are_explained_and_stop_no_others(self):
        declaring = '''#include <stippel/plugin.h>
            static const stp_algorithm MINE = {{"{}", "", (const stp_parameter[]){{{{{}}}, {{0}}}}}};
            STP_PLUGIN(.algorithms = {{&MINE}});'''
        broken = {"abi.c": ("const unsigned stippel_plugin[99] = {999};", "version 999"),
                  "bare.c": ("int nothing;", "STP_PLUGIN"),
                  "clash.c": (declaring.format("normals", "0"), "built-in"),
                  "flag.c": (declaring.format("flag", '"threads"'), 'cannot be called "threads"'),
                  "start.c": ("__attribute__((constructor)) void f(void) { __builtin_trap(); }", "crashed"),
                  "syntax.c": ("\nint x = ;", r"syntax\.c:2:"),
                  "usual.c": (declaring.format("usual", '"size", STP_NUMBER, "big"'), 'not "big"')}
        for name, (text, _) in broken.items():
            self.install(name, text)
        self.install("works.c", declaring.format("works", "0"))
        self.stippel("run", "normals", "a.las", env={"XDG_CACHE_HOME": str(self.cache)})
        self.assertFalse((self.cache / "stippel/plugins").exists(), "a built-in algorithm loaded plug-ins")
        listed = self.numbers()
        paths = {each["name"]: each["path"] for each in listed["algorithms"]}
        self.assertEqual((paths["normals"], paths["works"]), (None, str(self.installed / "works.c")))
        problems = {Path(each["path"]).name: each["message"] for each in listed["problems"]}
        self.assertEqual(problems.keys(), broken.keys())
        for name, (_, expected) in broken.items():
            self.assertRegex(problems[name], expected)
        alone = self.stippel("run", "--json", self.installed / "syntax.c", status=FAILED)
        self.assertIn("syntax.c:2:", alone.stderr)
        self.assertIn("--where", self.stippel("run", "works", "--help").stdout)

    def test_a_crash_names_the_plugin_and_leaves_the_output_alone(self):
        self.write("out.las", b"precious")
        before = self.files()
        result = self.stippel("run", f"{self.trials}:crash", "a.las", "-o", "out.las", status=FAILED)
        self.assertRegex(result.stderr, r"the plug-in \S*trials\.c crashed .* nothing was written")
        self.assertEqual(self.files(), before)

    def test_a_second_pass_gets_the_first_ones_result_and_blocks(self):
        result = self.stippel("run", f"{self.trials}:share", "a.las", "-o", "out.las",
                              env={"STIPPEL_PROGRESS": "1"})
        squares = self.positions[:, :2] // 5 @ (1, 2)
        expected = (squares[:, None] == squares).mean(axis=1)
        self.assert_near(self.read("out.las", EXTRA).records["value"], expected, 1e-6)
        self.assertTrue(re.fullmatch(r"(progress [01]\.\d+ \S.*\n)+", result.stderr), result.stderr)

    def test_a_later_step_works_on_what_a_plugin_selected(self):
        numbers = self.numbers(f"{self.trials}:high", "a.las", "--then", "normals", "--where", "selected")
        self.assertEqual(numbers["normals.points"], (self.positions[:, 2] > 5.005).sum())

    def test_a_reader_counts_once_it_is_installed(self):
        rows = np.column_stack([np.tile(self.positions, (50, 1)) + (4e5, 5e6, 0), np.arange(20000)])
        lines = "".join("%.2f,%.2f,%.2f,%d\n" % tuple(row) for row in rows)
        self.write("scans/a.XYZ", f"x y z i\n{lines}".encode())
        self.stippel("plugin", "new", "text", "--reader")
        self.write("scans/text.c", self.files()["text.c"])
        self.assertIn("not a LAS", self.refused("scans/a.XYZ"))
        self.stippel("plugin", "new", "text", "--reader", "--install")
        self.assertIn("reader text: .xyz", self.stippel("plugin").stdout)
        file = self.convert("scans")
        self.assert_near(np.column_stack([file.world, file.records["intensity"]]), rows)
        self.write("scans/a.XYZ", b"1 2 3\n4 5\n")
        self.assertIn("a.XYZ: line 2 has fewer", self.refused("scans/a.XYZ"))

    def test_a_reader_states_fields_and_a_system_and_may_crash(self):
        self.install("trials.c", Path(self.trials).read_text())
        self.write("a.trial", b"fine")
        fields = self.fields("a.trial")
        self.assertEqual([fields[name] for name in ("green", "return_number", "number_of_returns", "echo")],
                         [(300, 300), (2, 2), (1, 1), (-1.5, -1.5)])
        self.assertIn("28992", self.stippel("info", "a.trial").stdout)
        self.write("a.crash", b"fatal")
        self.assertRegex(self.refused("a.crash"), r"a\.crash: the plug-in \S*trials\.c crashed")
