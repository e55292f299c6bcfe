"""Folders of tiles: no seams, shards and resuming."""
import os
import resource
import shutil
import unittest

import numpy as np

from support import BUILD, FAILED, ROOT, USAGE, las, pictures, too_slow_when_sanitized
from support.runs import HostCase

CHAIN = "outliers", "tiles", "--drop", "--then", "normals"


class Tiles(HostCase):
    def setUp(self):
        super().setUp()
        self.environment = {name: value for name, value in self.environment.items()
                            if not name.startswith("SLURM")}
        records = las.hills(6000, side=60)
        records["xyz"][7, 2] += int(500 / las.SCALE)
        corner = records["xyz"][:, :2].min(axis=0)
        places = (records["xyz"][:, :2] - corner) * las.SCALE // 15.01
        self.names = [f"{'west' if x < 2 else 'east'}/{x}_{y}.las" for x in range(4) for y in range(4)]
        self.names.sort()
        for name in self.names:
            self.write(f"tiles/{name}",
                       las.file(records[(places == [int(name[5]), int(name[7])]).all(axis=1)]))

    def outputs(self, folder):
        return [(self.folder / folder / name).read_bytes() for name in self.names]

    def test_they_equal_one_run_over_all_however_they_are_shared_out(self):
        self.run_steps(*CHAIN, "-o", "whole.las")
        self.run_steps(*CHAIN, "-o", "out/")
        self.stippel("convert", "out", "-o", "joined.las")
        self.assertEqual(self.records("joined.las").stdout, self.records("whole.las").stdout)
        for shard in 1, 2, 3:
            self.assertRegex(self.stippel("run", *CHAIN, "-o", "shards/", "--shard", f"{shard}/3").stderr,
                             "wrote [56] of 16")
        for task in "10", "20":
            array = {"ID": task, "MIN": "10", "MAX": "20", "STEP": "10", "COUNT": "2"}
            result = self.stippel("run", *CHAIN, "-o", "slurm/",
                                  env={f"SLURM_ARRAY_TASK_{key}": array[key] for key in array})
            self.assertIn("wrote 8 of 16", result.stderr)
        self.assertEqual(self.outputs("shards"), self.outputs("out"))
        self.assertEqual(self.outputs("slurm"), self.outputs("out"))

    @too_slow_when_sanitized
    @unittest.skipUnless(shutil.which("sbatch") and shutil.which("munge"), "slurm-wlm is not installed")
    def test_the_example_on_a_real_slurm_equals_one_run(self):
        self.run_steps(*CHAIN, "-o", "out/")
        self.execute(ROOT / "scripts/with-slurm", "sbatch", "--wait", ROOT / "examples/tiles.sbatch", "tiles",
                     "array/", env={"PATH": f"{BUILD}:{self.environment['PATH']}"})
        self.assertEqual(self.outputs("array"), self.outputs("out"))

    def test_a_chain_without_a_whole_pass_reaches_through_its_neighbours(self):
        chain = "outliers", "tiles", "--radius", 1, "--drop", "--then", "normals", "--radius", 20
        self.run_steps(*chain, "-o", "whole.las")
        self.run_steps(*chain, "-o", "out/")
        self.stippel("convert", "out", "-o", "joined.las")
        self.assertEqual(self.records("joined.las").stdout, self.records("whole.las").stdout)

    def test_only_what_the_same_job_has_finished_is_skipped(self):
        def news(*options):
            return self.stippel("run", "normals", "tiles", "-o", "out/", *options).stderr

        news()
        first = self.outputs("out")
        (self.folder / "out" / self.names[3]).unlink()
        (self.folder / "out" / self.names[4]).write_bytes(b"")
        self.assertIn("wrote 2 of 16 tiles; 14 had been", news("--threads", 1))
        self.assertEqual(self.outputs("out"), first)
        self.assertIn("wrote 16 of", news("--neighbors", 5))
        os.utime(self.folder / "tiles" / self.names[0], (1, 1))
        self.assertIn("wrote 16 of", news("--neighbors", 5))

    def test_a_tile_that_failed_is_not_taken_for_finished(self):
        self.run_steps("normals", "tiles", "-o", "out/")
        before = self.outputs("out")
        for _ in range(2):
            self.stippel("run", "normals", "tiles", "--neighbors", 5, "-o", "out/", status=FAILED,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))
        self.assertEqual(self.outputs("out"), before)
        self.assertIn("wrote 16 of",
                      self.stippel("run", "normals", "tiles", "--neighbors", 5, "-o", "out/").stderr)

    def test_what_would_spoil_the_tiles_is_refused(self):
        before = self.files()
        for output in "tiles", "tiles/west/new/":
            self.assertIn("input folder",
                          self.stippel("run", "normals", "tiles", "-o", output, status=USAGE).stderr)
        self.assertIn("I/N", self.stippel("run", "normals", "tiles", "-o", "out/", "--shard", "4/3",
                                          status=USAGE).stderr)
        self.assertEqual(self.files(), before)
        lying = self.folder / "tiles" / self.names[0]
        content = lying.read_bytes()
        lying.write_bytes(las.patched(content, 179, "d", np.frombuffer(content, "<f8", 1, 179)[0] - 1))
        self.assertRegex(self.stippel("run", "normals", "tiles", "-o", "out/", status=FAILED).stderr,
                         f"{self.names[0]}: .*bounds")

    def test_their_maps_agree_where_they_overlap(self):
        for shard in "0/2", "1/2":
            self.stippel("render", "tiles", "--size", "50x50", "--color", "height", "--backend", "cpu", "-o",
                         "maps/", "--shard", shard)
        pixels, shared, differing = {}, 0, 0
        for name in self.names:
            path = self.folder / "maps" / name
            step, _, _, _, left, top = map(float, path.with_suffix(".pgw").read_text().split())
            picture = pictures.read(path.with_suffix(".png"))
            self.assertGreater(pictures.covered(picture).mean(), 0.5)
            for y, x in np.ndindex(picture.shape[:2]):
                place, color = (round(left / step - 0.5) + x, round(top / step - 0.5) - y), picture[y, x]
                shared += place in pixels
                differing += np.abs(pixels.setdefault(place, color) - color).max() > 1
        self.assertGreater(shared, 300)
        self.assertLess(differing, shared / 50)
