"""Volumes: their controls, slices, raw files and DICOM series."""
import sys
from pathlib import Path

import numpy as np

import models
from desktop import drag, wait_for, xdotool
from scene_cases import SceneCase

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
from support.volume_files import PRIVATE, dicom, nifti, voxels  # noqa: E402

WIDTH, HEIGHT = 480, 700  # high enough for the controls
SMALL = ("--size", f"{WIDTH}x{HEIGHT}", "--backend", "cpu")
VOXEL = r"Value (\S+) at voxel (\d+), (\d+), (\d+) .*"


class Volumes(SceneCase):
    def slide(self, slider, value):
        self.window.find(slider, "slider").queryValue().currentValue = value

    def test_a_raw_file_through_the_dialog_and_the_controls(self):
        z, y, x = np.ogrid[-12:12, -14:14, -16:16]
        path = self.folder / "ball_32x28x24.raw"
        path.write_bytes(np.maximum(1200 - 100 * np.sqrt(x * x + y * y + z * z), 0).astype(">u2").tobytes())
        window = self.start(path, *SMALL, "--bare", title="Raw volume")
        self.choose("Sample type", "u8: 8-bit unsigned")
        window.find("21,504 bytes, which is too few")
        window.wait_for_state("Open", "push button", "SENSITIVE", False)
        self.choose("Sample type", "i16: 16-bit signed")
        self.choose("Byte order", "Big-endian")
        window.find("Spacing Z").queryValue().currentValue = 1.5
        window.click("Open", "push button")
        window.find("32 × 28 × 24 voxels of i16")
        window.wait_for_focus("stippel")
        window.wait_for_picture(lambda now: now.any(), "the ball")
        whole = self.settled_picture()
        self.assertFalse({"Time", "Series", "Level"} & set(window.names()))

        left, top = window.centre(window.find("Curves"))
        drag(1, (left + 60, top), (left + 70, top + 20))
        window.find(r"\d+ hides .*% per mm")
        xdotool("key", "ctrl+z")
        self.wait_for_same(whole)
        xdotool("key", "ctrl+y")
        self.slide("Threshold", 800)
        window.click("Plane", "check box")
        window.click("Box", "check box")
        self.slide("Clip Z to", 20)
        self.assertLess(self.settled_picture().any(axis=2).sum(), whole.any(axis=2).sum() / 2)
        words = self.copy_command("Copied the render command")
        self.assertLessEqual({"32x28x24:i16be", "1,1,1.5", "composite", "800", "--opacity-curve",
                              "--clip-box", "--clip-plane"}, set(words))

    def test_slices_follow_the_pointer_and_are_saved(self):
        time, z, y, x = np.ogrid[:2, :20, :20, :20]
        (self.folder / "ramp.nii").write_bytes(
            nifti((x + 20 * y + 400 * z + 8000 * time).astype("i2"), pixdim=[1, 1, 1, 2, 1, 1, 1, 1]))
        scene = models.write_scene(self.folder / "ramp.stippel", {"file": "ramp.nii", "style": {
            "volume-mode": "slices", "window": [0, 16000]}})
        window = self.start(scene, *SMALL)
        window.find("20 × 20 × 20 voxels of i16, 2 frames")
        self.settled_picture()
        axial, coronal = np.array((WIDTH / 4 + 3, HEIGHT / 4 + 3)), (WIDTH * 3 / 4 + 3, HEIGHT / 4 - 50)
        self.point_at(axial)
        value, x, y, z = map(int, window.numbers(VOXEL))
        self.assertEqual((value, z), (x + 20 * y + 400 * z, 10))
        xdotool("click", "--repeat", 2, "--delay", 1, 4)
        self.slide("Time", 1)
        window.find(f"Value {value + 800 + 8000} at voxel {x}, {y}, 12 .*")
        self.point_at(coronal)
        xdotool("click", 1)
        clicked = wait_for(lambda: (z := window.numbers(VOXEL)[3]) != 12 and z, "the other panel's voxel")
        self.point_at(axial)
        window.find(rf"Value \d+ at voxel {x}, {y}, {clicked:.0f} .*")
        self.drag_by(2, axial, (30, 0))
        self.drag_by(3, axial + (30, 0), (-150, 30))
        wait_for(lambda: (self.text_of("Window"), self.text_of("Level")) == ("8000", "9600"), "the contrast")
        self.point_at(axial + (30, 0))
        xdotool("keydown", "ctrl", "click", 4, "keyup", "ctrl")
        window.find("Zoom 1.25×")
        window.find(rf"Value \d+ at voxel {x}, {y}, {clicked:.0f} .*")
        xdotool("key", "ctrl+s")
        window.find("Saved ramp.stippel")
        self.check_command_draws_the_view("stippel render ramp.stippel --backend cpu -o view.png")

    def test_another_series_replaces_the_first(self):
        study = self.folder / "study"
        study.mkdir()
        for series, count in ("1.8", 4), ("1.9", 3):
            for depth in range(count):
                (study / f"{series}.{depth}.dcm").write_bytes(
                    dicom(voxels(shape=(1, 5, 6)), series=series, position=[0, 0, depth]))
        window = self.start(study, *SMALL)
        self.choose("Series", f"2: CT {PRIVATE[3]}, 6 × 5 × 3")
        window.find("6 × 5 × 3 voxels of i16")
        window.wait_until_gone("6 × 5 × 4 voxels of i16")
        self.wait_for_title("study")
        xdotool("key", "ctrl+shift+c")
        self.assertIn(f"{study} --series 2 ", self.copied("Copied the render command"))
