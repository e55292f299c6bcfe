"""Reading and writing the volume formats that hold one array: raw, NIfTI, NRRD and MetaImage."""
import bz2
import csv
import gzip
import unittest
import zlib

import numpy as np

from support import CORPUS, FAILED, SANITIZED, USAGE, needs_corpus
from support.volume_files import (NIFTI_TYPES, VolumeCase, metaimage, nifti, nifti_header, nrrd, stored,
                                  voxels)

HEAD, COLORS, MOVIE = voxels(), voxels("u1", (4, 5, 6, 3)), voxels(shape=(2, 4, 5, 6))
SHEARED = np.array([[0, -2, 0.5, 10], [1.5, 0, 0, -20], [0, 0.25, -3, 30]])
TURNED = np.array([[0, -3, 0, 7], [2, 0, 0, 8], [0, 0, -4, 9]])
AS_QFORM = {"qform_code": 1, "quatern": [0, 0, 0.5 ** 0.5, 7, 8, 9], "pixdim": [-1, 2, 3, 4, 1, 1, 1, 1]}
FROM_LPS = np.diag([-1, -1, 1])


class Raw(VolumeCase):
    def test_every_type_in_both_byte_orders(self):
        for dtype in NIFTI_TYPES:
            for order, suffix in ("<", ""), (">", "be"):
                with self.subTest(dtype + suffix):
                    layout = f"6x5x4:{dtype[0]}{8 * int(dtype[1])}{suffix}"
                    self.assert_volume(self.write("any.las", stored(voxels(dtype), order)), voxels(dtype),
                                       np.diag([1, 2, 3, 0])[:3], ("--raw", layout, "--spacing", "1,2,3"))

    def test_layouts_in_names(self):
        for name, dtype, order in (("head_6x5x4_uint8.raw", "u1", "<"), ("A-6X5X4-Short.RAW", "i2", "<"),
                                   ("unsigned_short_6x5x4.raw", "u2", "<"), ("c_6x5x4_f32be.bin", "f4", ">"),
                                   ("d 6x5x4 int16 big-endian.vol", "i2", ">")):
            with self.subTest(name):
                self.assert_volume(self.write(name, stored(voxels(dtype), order)), voxels(dtype))
        self.assert_volume(self.write("e_6x5x4x2_i16.raw.gz", gzip.compress(stored(MOVIE))), MOVIE)

    def test_wrong_or_absent_layouts(self):
        self.assert_refused(self.write("head.raw", stored(HEAD)), "--raw")
        self.assert_refused("head.raw", "120 bytes.* 240", "--raw", "6x5x4:u8")
        for option in ("--raw", "6x5:u8"), ("--raw", "6x5x4:u9"), ("--spacing", "1,0,1"), ("--series", "0"):
            self.assertIn(option[0], self.stippel("info", "head.raw", *option, status=USAGE).stderr)


class Nifti(VolumeCase):
    def test_versions_byte_orders_and_gzip(self):
        for version in 1, 2:
            for order in "<>":
                content = nifti(MOVIE, version, order, sform_code=1, srow=SHEARED)
                self.assert_volume(self.write("no-extension", content), MOVIE, SHEARED)
                members = gzip.compress(content[:601]) + gzip.compress(content[601:])
                self.assert_volume(self.write("a.nii.gz", members), MOVIE, SHEARED)

    def test_pairs_by_either_name(self):
        self.write("a.hdr", nifti_header(HEAD, magic=b"ni1", vox_offset=0, **AS_QFORM))
        self.write("a.img.gz", gzip.compress(stored(HEAD)))
        self.write("B.HDR", nifti_header(HEAD, order=">", magic=b"", vox_offset=0, **AS_QFORM)[:348])
        self.write("B.IMG", stored(HEAD, ">"))
        for name in "a.hdr", "a.img.gz":
            self.assert_volume(name, HEAD, TURNED)
        for name in "B.HDR", "B.IMG":
            self.assert_volume(name, HEAD, np.diag([-2, 3, 4, 0])[:3])

    def test_choice_of_geometry(self):
        for fields, affine in (({"sform_code": 2, "srow": SHEARED}, SHEARED), ({"srow": SHEARED}, TURNED),
                               ({"sform_code": 1}, TURNED), ({"units": 1}, TURNED * 1000),
                               ({"units": 3}, TURNED / 1000), ({"qform_code": 0}, np.diag([2, 3, 4, 0])[:3])):
            with self.subTest(fields):
                report = self.info(self.write("a.nii", nifti(HEAD, 2, **{**AS_QFORM, **fields})))
                self.assertEqual(report["anatomical"], "qform_code" not in fields)
                self.assert_volume("a.nii", HEAD, affine)

    def test_real_values_leave_out_nan(self):
        values = voxels("f4")
        values[1] = np.nan
        report = self.info(self.write("a.nii", nifti(values, scl=[-2, 5])), "--stats")
        np.testing.assert_allclose([report[f"value_{name}"] for name in ("min", "max", "mean")],
                                   [of(5 - 2 * values) for of in (np.nanmin, np.nanmax, np.nanmean)], 1e-6)
        self.assert_volume("a.nii", values)

    @unittest.skipIf(SANITIZED, "the sanitizer takes memory of its own")
    def test_no_second_copy(self):
        header = nifti_header(voxels("u1"), dim=[3, 1024, 1024, 128, 1, 1, 1, 1])
        self.write("a.nii.gz", gzip.compress(header) + gzip.compress(bytes(1 << 20)) * 128)
        self.assertLess(self.peak_mebibytes("info", "a.nii.gz"), 190)
        self.assert_refused("a.nii.gz", "--memory", "--memory", "64M")


class Nrrd(VolumeCase):
    def test_encodings(self):
        data = stored(HEAD, ">")
        for encoding, content in (("raw", data), ("gz", gzip.compress(data)), ("bzip2", bz2.compress(data)),
                                  ("hex", data.hex("\n", 7).encode()),
                                  ("ASCII", " \r\n".join(map(str, HEAD.flat)).encode())):
            with self.subTest(encoding):
                self.assert_volume(self.write("a.nrrd", nrrd(content, encoding=encoding, endian="big")), HEAD)

    def test_skips(self):
        self.write("b.gz", b"one\ntwo\n" + gzip.compress(b"abc" + stored(HEAD)))
        for skip in 3, -1:
            header = nrrd(encoding="gzip", line_skip=2, byte_skip=skip, data_file="b.gz")
            self.assert_volume(self.write("a.nhdr", header.replace(b"\n", b"\r\n")), HEAD)

    def test_lists_and_patterns(self):
        names = [self.write(f"in/s {9 - 2 * z:03}.raw", stored(HEAD[z]))[3:] for z in range(4)]
        for files in "s %03d.raw 9 3 -2", "\n".join(["LIST 2", *names]):
            self.assert_volume(self.write("in/a.nhdr", nrrd(data_file=files)), HEAD)
        self.assert_refused(self.write("a.nhdr", nrrd(data_file="%s%n%d 1 4 1")), "data file cannot be read")
        self.assert_refused(self.write("a.nhdr", nrrd(data_file="%d 1 4 0")), "steps of 0")

    def test_spaces(self):
        for space, signs in ("RAS", [1, 1, 1]), ("LAS", [-1, 1, 1]), ("left-posterior-superior", [-1, -1, 1]):
            vectors = [str(tuple(map(float, column))) for column in SHEARED.T]
            content = nrrd(stored(HEAD), space=space, space_directions=" ".join(vectors[:3]),
                           space_origin=vectors[3], space_units='"cm" "cm" "cm"')
            self.assert_volume(self.write("a.nrrd", content), HEAD, np.diag(signs) @ SHEARED * 10)

    def test_a_fourth_axis_anywhere(self):
        for place in range(4):
            for kind, dtype, expected, axis in ("list", "short", MOVIE, 0), ("RGB-color", "uchar", COLORS, 3):
                array, kinds = np.moveaxis(expected, axis, 3 - place), ["domain"] * 3
                kinds.insert(place, kind)
                content = nrrd(stored(array), type=dtype, dimension=4, kinds=" ".join(kinds),
                               sizes=" ".join(map(str, array.shape[::-1])))
                self.assert_volume(self.write("a.nrrd", content), expected)


class MetaImage(VolumeCase):
    def test_zlib_and_geometry(self):
        content = metaimage(zlib.compress(stored(HEAD, ">")), CompressedData=True, ElementByteOrderMSB=True,
                            TransformMatrix="0 1 0 -1 0 0 0 0 -1", ElementSpacing="2 3 4", Offset="7 8 9")
        self.assert_volume(self.write("a.mha", content), HEAD, FROM_LPS @ TURNED)

    def test_detached_colours_after_a_header(self):
        self.write("b c.raw", b"12345" + stored(COLORS))
        for skip in 5, -1:
            header = metaimage(file="b c.raw", HeaderSize=skip, ElementType="MET_UCHAR",
                               ElementNumberOfChannels=3)
            self.assert_volume(self.write("a.mhd", header), COLORS)


class Broken(VolumeCase):
    def test_cut_off_empty_and_nonsense(self):
        for name, content in (("a.nii", nifti(HEAD)), ("a.nii.gz", gzip.compress(nifti(HEAD))),
                              ("a.nrrd", nrrd(bz2.compress(stored(HEAD)), encoding="bz2")),
                              ("a.mha", metaimage(stored(HEAD)))):
            with self.subTest(name):
                self.assert_refused(self.write(name, content[:-3]), "cut short")
                self.assert_refused(self.write(name, content[:40]), "cut short|header")
                self.assert_refused(self.write(name, b""), "empty")
                self.assert_refused(self.write(name, bytes(range(256)) * 9), "header")

    def test_a_wrong_checksum(self):
        self.assert_refused(self.write("a.nii.gz", gzip.compress(nifti(HEAD))[:-8] + bytes(8)), "damaged")

    def test_absurd_headers(self):
        for content, cause in ((nifti(HEAD, 2, dim=[3, *[1 << 60] * 7]), "past the limits"),
                               (nifti(HEAD, dim=[3, 6, 0, 4, 1, 1, 1, 1]), "no voxels"),
                               (nifti(HEAD, datatype=32), "data type"), (nrrd(sizes="6 5"), "sizes"),
                               (nrrd(sizes="9000 9000 9000"), "cut short"), (nrrd(endian=None), "endian"),
                               (metaimage(stored(HEAD), ElementSpacing="1 0 1"), "zero, flat")):
            self.assert_refused(self.write("a", content), cause)


class Converting(VolumeCase):
    def test_round_trips_keep_everything_but_the_patient(self):
        colors = nifti_header(COLORS[..., 0], datatype=128, **AS_QFORM) + stored(COLORS)
        wide = nifti(voxels("f8", (1, 1, 40000)), 2)
        for content in nifti(MOVIE, sform_code=1, srow=SHEARED), colors, wide:
            report, fields = self.info(self.write("a.nii", content)), self.converted("a.nii")
            for name in "b.nii.gz", "b.nrrd":
                self.stippel("convert", "a.nii", "-o", name)
                self.assert_volume(name, fields["voxels"], fields["srow"].reshape(3, 4))
                self.assertEqual(self.info(name)["anatomical"], report["anatomical"])
            for name in "b.nrrd", "converted.nii":
                self.assert_anonymous((self.folder / name).read_bytes())
            self.assert_anonymous((self.stippel("info", "a.nii").stdout + str(report)).encode())

    def test_nifti_keeps_its_meaning(self):
        given = {"scl": [0.5, -3], "cal": [40, 10], "intent_code": 1002, "units": 10, **AS_QFORM}
        fields = self.converted(self.write("a.nii", nifti(MOVIE, **given)))
        for name, value in given.items():
            np.testing.assert_allclose(fields[name], value, atol=1e-6, err_msg=name)

    def test_nrrd_gets_real_values(self):
        for slope, dtype in (0.5, "f4"), (2, "i2"):
            self.write("a.nii", nifti(voxels("u1"), scl=[slope, -1024]))
            self.assertIn("real values", self.stippel("convert", "a.nii", "-o", "b.nrrd").stderr)
            self.assert_volume("b.nrrd", (HEAD * slope - 1024).astype(dtype))

    def test_refusals_change_no_file(self):
        self.write("a.nii", nifti(HEAD))
        self.write("cut.nii", nifti(HEAD)[:-1])
        self.write("b.nhdr", nrrd(data_file="a.nii", byte_skip=-1))
        before = self.files()
        for source, output, cause in (("a.nii", "./a.nii", "inputs"), ("b.nhdr", "a.nii", "inputs"),
                                      ("cut.nii", "a.nii", "cut short"), ("a.nii", "c.laz", "is a volume"),
                                      ("a.nii", "c.ply", "is a volume"), ("a.nii", "no/c.nii", "no/c.nii")):
            status = USAGE if cause == "inputs" else FAILED
            self.assertIn(cause, self.stippel("convert", source, "-o", output, status=status).stderr)
        self.assertEqual(self.files(), before)


@needs_corpus
class Manifest(VolumeCase):
    def test_every_entry(self):
        with open(CORPUS / "volumes/manifest.tsv", newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["file"]):
                spacing = ("--spacing", row["spacing_mm"]) if row["file"].startswith("raw/") else ()
                report = self.info(CORPUS / "volumes" / row["file"], "--stats", *spacing)
                self.assertEqual(report["kind"], "volume")
                self.assertEqual(report["dims"], list(map(int, row["dims_xyz"].split(","))))
                for name in "min", "max", "mean":
                    np.testing.assert_allclose(report[f"value_{name}"], float(row[name]), rtol=1e-6)
                for end in ("min", "max") if row["ras_min_mm"] != "-" else ():
                    np.testing.assert_allclose(report[end], list(map(float, row[f"ras_{end}_mm"].split(","))),
                                               atol=2e-3)
