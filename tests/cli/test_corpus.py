"""Real files from other projects, against what independent readers found in them."""
import hashlib
import json

import numpy as np

from support import (CORPUS, DAMAGED, DONE, FAILED, Case, corpus_manifest, needs_corpus, pictures,
                     too_slow_when_sanitized)


def real(name):
    return CORPUS / "points" / name


def expected_status(row):
    if not row["special"].startswith("BROKEN"):
        return DONE
    return DAMAGED if row["points"] else FAILED


@needs_corpus
class Manifest(Case):
    def setUp(self):
        super().setUp()
        self.rows = corpus_manifest(".las", ".laz")
        self.assertTrue(self.rows)

    def test_record_hashes_and_broken_files(self):
        for row in self.rows:
            with self.subTest(row["file"]):
                result = self.records(row["path"], status=expected_status(row))
                if result.returncode != FAILED:
                    self.assertEqual(hashlib.sha256(result.stdout).hexdigest(), row["sha256_records"])
                if result.returncode != DONE:
                    self.assertIn(row["file"], result.stderr)

    @too_slow_when_sanitized
    def test_counts_bounds_and_formats(self):
        rows = [row for row in self.rows if expected_status(row) != FAILED]
        lines = self.stippel("info", "--json", "--stats", *(row["path"] for row in rows),
                             status=(DONE, DAMAGED)).stdout.splitlines()
        for row, report in zip(rows, map(json.loads, lines), strict=True):
            with self.subTest(row["file"]):
                self.assertEqual(report["points"], int(row["points"]))
                self.assertIn(f" {row['las_version']}, point format {row['point_format']}", report["format"])
                for end in ("min", "max") if report["points"] else ():
                    np.testing.assert_allclose(report[end], [float(row[f"{end}_{axis}"]) for axis in "xyz"],
                                               rtol=1e-13, atol=1e-9)

    @too_slow_when_sanitized
    def test_every_scan_fills_the_picture_in_colours_that_vary(self):
        for row in self.rows:
            if int(row["points"] or 0) < 500:
                continue
            with self.subTest(row["file"]):
                picture = self.render(row["path"], "--bare", "--no-edl", status=expected_status(row))
                self.assertGreater(max(pictures.extent(picture)), 0.8)
                self.assertGreater(pictures.covered(picture).mean(), 0.01)
                self.assertGreater(pictures.color_count(picture), 2)


@needs_corpus
class KnownFaults(Case):
    """Files that other viewers get wrong."""

    def plain_top(self, name):
        return self.render(real(name), "--view", "top", "--ortho", "--bare", "--no-edl")

    def test_degrees_are_no_thin_line(self):
        for name in "pdal_autzen-dd.las", "pdal_spurious.las":
            picture = self.render(real(name), "--view", "iso", *pictures.PLAIN)
            self.assertGreater(min(pictures.extent(picture)), 0.4, name)

    def test_metres_that_claim_to_be_degrees(self):
        self.assertNotEqual(self.info(real("pdal_lone-star.laz"))["crs"]["horizontal_unit"], "degree")
        self.assertGreater(pictures.covered(self.plain_top("pdal_lone-star.laz")).mean(), 0.1)

    def test_8_bit_or_absent_colours_are_not_black(self):
        for name in "pdal_autzen_trim.laz", "loadersgl_indoor.laz":
            picture = self.plain_top(name)
            self.assertGreater(pictures.lightness(picture[pictures.covered(picture)]).mean(), 60, name)

    def test_units(self):
        self.assertEqual(self.info(real("pdal_autzen_trim.laz"))["crs"]["horizontal_unit"], "foot")
        crs = self.info(real("pdal_autzen-bmx-2010.las"))["crs"]
        self.assertEqual((crs["horizontal_unit"], crs["vertical_unit"]), ("metre", "US survey foot"))

    def test_classes_above_31(self):
        classes = self.info(real("ign_test_semis_2023_0292_6833_LA93_IGN69.laz"), "--stats")["classes"]
        self.assertEqual(list(map(int, classes)), [1, 2, 3, 4, 5, 6, 17, 64, 66, 67])

    def test_extra_bytes_in_two_records(self):
        fields = self.info(real("pdal_las_with_several_extra_byte_bloc.laz"))["fields"]
        self.assertEqual([field["name"].lower() for field in fields[-3:]], ["nir", "deviation", "confidence"])
