"""Reading DICOM files and folders."""
import io

import numpy as np
from PIL import Image

from support import FAILED
from support.volume_files import (BIG_ENDIAN, DEFLATED, EXPLICIT, IMPLICIT, LOSSLESS_JPEG, RLE, VolumeCase,
                                  dicom, lossless_jpeg, voxels)

HEAD = voxels() * 20 - 1000
AXIAL = [[-0.25, 0, 0, 0], [0, -0.5, 0, 0], [0, 0, 2, 0]]


class Dicom(VolumeCase):
    def write_series(self, folder, array=HEAD, depths=(0, 2, 4, 6), tilt=0, **values):
        """Neither the names nor the numbers of the files are in the order of their positions."""
        for z, depth in enumerate(depths):
            self.write(f"{folder}/{z * 7 % 11}", dicom(array[z:z + 1], **{
                "position": [0, tilt * depth, depth], "instance": -z, "uid": f"1.{z}", **values}))
        return folder

    def test_transfer_syntaxes(self):
        for syntax in IMPLICIT, EXPLICIT, DEFLATED, BIG_ENDIAN, RLE, LOSSLESS_JPEG:
            with self.subTest(syntax):
                self.assert_volume(self.write_series("ct", syntax=syntax), HEAD, AXIAL)
                self.assert_volume(self.write("all", dicom(HEAD, syntax)), HEAD)
        bare = dicom(HEAD, IMPLICIT, uid="1.2")
        self.assert_volume(self.write("bare", bare[bare.index(b"\x08\0\x18\0"):]), HEAD)

    def test_images_in_several_fragments(self):
        pieces = [piece for packed in map(lossless_jpeg, HEAD) for piece in (packed[:70], packed[70:])]
        self.assert_volume(self.write("a.dcm", dicom(HEAD, LOSSLESS_JPEG, pieces)), HEAD)

    def test_subfolders_strays_and_copies(self):
        self.write_series("disc/a/b")
        self.write_series("disc/copy", depths=[0, 2])
        self.write("disc/DICOMDIR", dicom(HEAD)[:160] + b"\4\0\x30\x11CS\0\0")
        self.write("disc/readme.txt", b"Open the viewer.")
        self.write("disc/bone.stl", b"solid")
        for name in "disc", "disc/DICOMDIR":
            self.assert_volume(name, HEAD, AXIAL)
            self.assertNotIn("warning", self.info(name))

    def test_a_tilt_is_a_shear(self):
        self.assert_volume(self.write_series("ct", tilt=0.5), HEAD,
                           [[-0.25, 0, 0, 0], [0, -0.5, -1, 0], [0, 0, 2, 0]])

    def test_a_missing_slice_keeps_its_gap(self):
        report = self.info(self.write_series("ct", depths=[0, 2, 6, 8]))
        self.assertEqual((report["dims"], report["uneven"], report["max"][2]), ([6, 5, 4], True, 8))
        self.assertIn("resampled to 5", self.stippel("convert", "ct", "-o", "a.nrrd").stderr)
        self.assert_volume("a.nrrd", np.insert(HEAD, 2, (HEAD[1] + HEAD[2]) // 2, axis=0), AXIAL)

    def test_repeated_positions_are_frames(self):
        self.write_series("ct/a", HEAD + 1, instance=2)
        self.write_series("ct/b", HEAD, instance=1)
        self.assert_volume("ct", np.stack([HEAD, HEAD + 1]), AXIAL)
        self.write_series("ct/c", depths=[0], instance=3)
        self.assertIn("1 image was left out", self.info("ct")["warning"])

    def test_several_series(self):
        self.write_series("study/a", HEAD + 1, depths=[0, 2, 4], series="1.9", modality="MR")
        self.write_series("study/b")
        self.write("study/scout", dicom(voxels(shape=(1, 40, 40)), orientation=[0, 1, 0, 0, 0, -1]))
        report = self.info("study")
        self.assertEqual([(series["modality"], series["dims"]) for series in report["series"]],
                         [("CT", [6, 5, 4]), ("MR", [6, 5, 3]), ("CT", [40, 40, 1])])
        self.assertRegex(report["warning"], "3 series.*--series")
        self.assert_volume("study", HEAD[:3] + 1, options=("--series", 2))
        self.assert_refused("study", "no series 4", "--series", 4)
        text = self.stippel("info", "study")
        self.assert_anonymous((text.stdout + text.stderr + str(report)).encode())
        for name in "a.nii", "a.nrrd":
            self.stippel("convert", "study", "-o", name)
            self.assert_anonymous((self.folder / name).read_bytes())
            self.assertEqual(self.info(name)["unit"], "HU")

    def test_one_rescale_keeps_the_type(self):
        fields = self.assert_volume(self.write_series("ct", slope=2, intercept=-1024, centre=[40, 1],
                                                      width=[400, 2]), HEAD)
        self.assertEqual([*fields["scl"], *fields["cal"]], [2, -1024, 240, -160])

    def test_enhanced_with_a_rescale_for_each_slice(self):
        groups = [{"plane_position": [{"position": [0, 0, 6 - 2 * z]}], "rescale": [{"slope": z + 0.5}]}
                  for z in range(4)]
        shared = [{"plane_orientation": [{"orientation": [1, 0, 0, 0, 1, 0]}],
                   "measures": [{"spacing": [0.5, 0.25]}]}]
        real = (HEAD * (np.arange(4) + 0.5)[:, None, None]).astype("f4")
        for syntax in IMPLICIT, EXPLICIT:
            content = dicom(HEAD, syntax, position=None, orientation=None, spacing=None, shared=shared,
                            per_frame=groups)
            self.assert_volume(self.write("a.dcm", content), real[::-1], AXIAL)

    def test_unused_bits_are_dropped(self):
        self.assert_volume(self.write("a.dcm", dicom(HEAD & 0xFFF | 0x5000, stored=12)), HEAD)

    def test_monochrome1_keeps_its_values(self):
        self.assert_volume(self.write("a.dcm", dicom(HEAD, photometric="MONOCHROME1")), HEAD)

    def test_colours(self):
        colors = voxels("u1", (4, 5, 6, 3))
        for syntax, planar in (EXPLICIT, 0), (EXPLICIT, 1), (RLE, 0), (RLE, 1):
            self.assert_volume(self.write("a.dcm", dicom(colors, syntax, planar=planar)), colors)
        for syntax in EXPLICIT, RLE:
            red = dicom(np.full_like(colors, [76, 85, 255]), syntax, photometric="YBR_FULL")
            self.assert_volume(self.write("a.dcm", red), np.full_like(colors, [254, 0, 0]))

    def test_a_jpeg_knows_its_colours_better_than_the_header(self):
        def jpeg(channels, **options):
            packed = io.BytesIO()
            Image.new("YCbCr", (16, 16), channels).save(packed, "JPEG", quality=100, **options)
            return packed.getvalue()

        def unmarked(packed):
            return packed.replace(b"JFIF", b"none")

        red, luminance = (254, 0, 0), (76, 85, 255)
        named = unmarked(jpeg(red, subsampling=0)).replace(b"\1\x11\0\2\x11\1\3\x11\1",
                                                           b"R\x11\0G\x11\1B\x11\1")
        named = named.replace(b"\3\1\0\2\x11\3\x11", b"\3R\0G\x11B\x11")
        colors = np.full((1, 16, 16, 3), red, "u1")
        for header, packed in (("YBR_FULL_422", jpeg(luminance)), ("RGB", jpeg(luminance, subsampling=0)),
                               ("RGB", unmarked(jpeg(luminance, subsampling=1))), ("YBR_FULL", named),
                               ("RGB", unmarked(jpeg(red, subsampling=0))),
                               ("YBR_FULL", unmarked(jpeg(luminance, subsampling=0)))):
            content = dicom(colors, "1.2.840.10008.1.2.4.50", [packed + bytes(len(packed) % 2)],
                            photometric=header)
            self.assert_volume(self.write("a.dcm", content), colors)

    def test_a_broken_slice_is_named(self):
        whole, packed = dicom(HEAD[:1], position=[0, 0, 8]), lossless_jpeg(HEAD[0])
        self.write_series("ct")
        for content, cause in ((whole[:-9], "cut short"), (whole[:203], "cut short"), (b"", "empty"),
                               (dicom(HEAD[:1], rows=6), "fewer pixels"), (dicom(HEAD, bits=13), "neither")):
            self.write("ct/bad.dcm", content)
            self.assert_refused("ct", f"bad.dcm: .*{cause}")
        for syntax, fragment in ((RLE, b"\xff" * 80), (RLE, bytes(80)), (LOSSLESS_JPEG, packed[:20]),
                                 (LOSSLESS_JPEG, lossless_jpeg(voxels(shape=(50, 60)))),
                                 ("1.2.840.10008.1.2.4.80", packed), ("1.2.840.10008.1.2.4.90", packed)):
            with self.subTest(syntax):
                self.write("ct/bad.dcm", dicom(HEAD[:1], syntax, [fragment], position=[0, 0, 8]))
                self.assert_refused("ct", "bad.dcm: .*damaged")

    def test_a_folder_is_not_points(self):
        result = self.stippel("convert", self.write_series("ct"), "-o", "a.laz", status=FAILED)
        self.assertIn("ct: it is a volume", result.stderr)
