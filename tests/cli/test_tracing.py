"""Path tracing, against what physics says."""
import json
import os
import signal
import subprocess

import numpy as np

from support import FAILED, las, pictures, scenes, too_slow_when_sanitized
from support.case import BUILD, PATIENCE_S
from support.rays import FROM_ABOVE, GRAY, GRAY_ALBEDO, RAW, SIZE, RayCase, X, Y, floor, pfm, shape
from support.volume_files import nifti

SUN_ALONE = "--sky", "black", "--sun", "270,45"
# A view of the floor alone, from under whatever hangs above it.
FROM_LOW = *pictures.camera((0, 0, 1), (0, 0, 0)), "--grids", "64,40,64,40"


def slab(heights):
    """20 by 20 millimetres of value 100, between two heights."""
    depth = (heights[1] - heights[0]) / 4
    return nifti(np.full((4, 10, 10), 100, "u1"), sform_code=1,
                 srow=np.column_stack([np.diag([2, 2, depth]), [-9, -9, heights[0] + depth / 2]]))


class Light(RayCase):
    def trace(self, *arguments, samples=16):
        return self.values("a.stippel", *RAW, "--samples", samples, *arguments)

    def test_white_things_vanish_in_a_white_furnace(self):
        self.write("a.las",
                   las.file(las.points(np.random.default_rng(1).uniform(-5, 5, (60, 3)) + (-22, 0, 0))))
        self.write("a.nii", slab((-9, -5)))
        for style in ({}, {"material": "metal"}, {"material": "metal", "roughness": 0.7},
                      {"material": "glass"},
                      {"material": "glass", "roughness": 0.4}):
            self.scene(shape("sphere", (20, 0, 0), 18, **style), shape("pyramid", (0, 5, 3), 12, **style),
                       {"file": "a.las", "style": style},
                       {"file": "a.nii", "style": {"solid-color": "white", "opacity-curve": "0:0.2,200:0.2"}})
            light = self.trace(*FROM_ABOVE, "--sky", "white", "--color", "white", "--radius", 1, "--bounces",
                               100, samples=8)
            self.assertAlmostEqual(light.mean(), 1, delta=0.003, msg=style)
            self.assertLess(np.abs(light - 1).mean(), 0.03, style)

    def test_a_convex_body_gives_back_its_albedo_of_any_even_sky(self):
        self.scene(shape("sphere", (0, 0, 0), 36, GRAY))
        self.write("even.pfm", pfm(np.full((8, 16, 3), 2.0)))
        for sky, level, tolerance in ("white", 1, 1e-5), ("even.pfm", 2, 0.01):
            light = self.trace(*FROM_ABOVE, "--sky", sky)
            self.assertAlmostEqual(light[np.hypot(X, Y) < 16].mean(), GRAY_ALBEDO * level, delta=tolerance)
            np.testing.assert_allclose(light[np.hypot(X, Y) > 20], level, rtol=1e-6)

    def test_a_sphere_hides_its_share_of_the_sky(self):
        self.scene(floor(), shape("sphere", (0, 0, 10), 16, "black"))
        hidden = 8**2 * 10 / (X**2 + Y**2 + 10**2)**1.5
        self.assertLess(np.abs(self.trace(*FROM_LOW, "--sky", "white",
                                          samples=64)[..., 0] - (1 - hidden)).mean(), 0.015)

    def test_the_sun_throws_a_shadow_as_soft_as_it_is_wide(self):
        self.scene(floor(GRAY), shape("plane", (-1020, 0, 20), 2000, "black"))
        lit = GRAY_ALBEDO * np.sqrt(0.5)
        for size in 0.5, 20:
            row = self.trace(*FROM_LOW, *SUN_ALONE, "--sun-size", size).mean(axis=(0, 2))
            # The share of the sun's disc that shows past the edge.
            past = np.clip((np.degrees(np.arctan2(X[0] + 20, 20)) - 45) / (size / 2), -1, 1)
            shown = 0.5 + (past * np.sqrt(1 - past**2) + np.arcsin(past)) / np.pi
            np.testing.assert_allclose(row[abs(X[0]) > 1], lit * shown[abs(X[0]) > 1], atol=0.015)

    def test_a_lamp_lights_by_the_square_of_its_distance(self):
        wanted = 50 * 2**2 * 10 / (X**2 + Y**2 + 10**2)**1.5
        self.scene(floor(), shape("sphere", (0, 0, 10), 4, material="emitting", glow=50))
        np.testing.assert_allclose(self.trace(*FROM_LOW, "--sky", "black")[..., 0], wanted, rtol=0.1)
        self.scene(floor(), shape("plane", (0, 0, 10), 1, material="emitting", glow=1000))
        wanted = 1000 * 100 / np.pi / (X**2 + Y**2 + 100)**2
        self.assertAlmostEqual(self.trace(*FROM_LOW, "--sky", "black").mean() / wanted.mean(), 1, delta=0.02)

    def test_a_bright_spot_in_a_panorama_shines_from_its_place(self):
        sky = np.zeros((90, 180, 3))
        sky[22, 44:46] = 400, 200, 100  # in the west, 45 degrees up
        self.write("sky.pfm", pfm(sky))
        self.scene(floor(), shape("sphere", (0, 0, 10), 8, "black"))
        lit = 400 * 2 * np.radians(2)**2 * 0.5 / np.pi
        for turn, shadow in (0, (10, 0)), (90, (0, 10)):
            light = self.trace(*FROM_LOW, "--sky", "sky.pfm", "--sky-turn", turn, samples=4)
            apart = np.hypot(X - shadow[0], Y - shadow[1])
            np.testing.assert_allclose(light[apart > 8].mean(axis=0), (lit, lit / 2, lit / 4), rtol=0.01)
            self.assertEqual(light[apart < 2].max(), 0)

    def test_glass_mirrors_and_bends_as_fresnel_and_snell_say(self):
        self.scene(shape("box", (0, 0, 10), [500, 500, 4], material="glass"),
                   shape("plane", (1000, 0, 0), 2000, shading="unlit"))
        slanted = *pictures.camera((-30, 0, 30), (0, 0, 0)), "--grids", "1,8,1,8"
        row = self.trace(*slanted, "--sky", "black", samples=8).mean(axis=(1, 2))
        shift = 4 * (1 - np.tan(np.arcsin(np.sqrt(0.5) / 1.5))) * np.sqrt(0.5)
        self.assertAlmostEqual((row < 0.45).sum(), 20 + shift * 5, delta=0.8)
        self.assertAlmostEqual(row[:8].mean(), (1 - 0.0502) / (1 + 0.0502), delta=0.01)

    def test_volumes_and_see_through_meshes_cast_and_take_shadows(self):
        self.write("a.nii", slab((10, 14)))
        mist = {"file": "a.nii", "style": {"solid-color": "white", "opacity-curve": "0:0.2,200:0.2"}}
        noon = "--sky", "black", "--sun", "0,90", "--bounces", 1
        for veil, passed in (mist, 0.8**4), (shape("plane", (0, 0, 9), 20, opacity=0.3), 0.7):
            self.scene(floor(), veil)
            self.assertAlmostEqual(self.trace(*FROM_LOW, *noon)[np.hypot(X, Y) < 8].mean(), passed,
                                   delta=0.02)
        self.scene(mist, shape("plane", (-50, 0, 30), 100))
        light = self.trace(*pictures.camera((0, 0, 20), (0, 0, 0)), "--grids", "16,16,16,16", *noon,
                           samples=2)
        self.assertEqual(light[X < -4].max(), 0)
        self.assertGreater(light[X > 4].mean(), 0.1)

    def test_a_lens_blurs_by_the_distance_from_its_focus(self):
        self.scene(shape("plane", (1000, 0, 0), 2000, shading="unlit"))
        for focus, blur in (20, 0), (10, 12), (40, 6):
            row = self.trace(*FROM_ABOVE[:-1], "--sky", "black", "--aperture", 12, "--focus",
                             focus).mean(axis=(0, 2))
            # The variances of a disc of that width, of the pixel's tent, and of taking differences.
            self.assertAlmostEqual(np.diff(row) @ (X[0, 1:] - 0.5)**2, blur**2 / 16 + 1 / 6 + 1 / 12,
                                   delta=0.15)

    def test_the_error_falls_with_the_samples_and_with_denoising(self):
        self.scene(floor(GRAY), shape("sphere", (-8, 0, 8), 16, "red"), shape("box", (12, 3, 5), 10))
        truth = self.trace(*FROM_ABOVE, "--seed", 1, samples=256)

        def error(samples, *options):
            return np.sqrt(((self.trace(*FROM_ABOVE, *options, samples=samples) - truth)**2).mean())

        errors = [error(samples) for samples in (1, 4, 16)]
        # Unstratified samples would only halve it.
        self.assertLess(errors[1], errors[0] / 2.2)
        self.assertLess(errors[2], errors[1] / 2.2)
        self.assertLess(error(4, "--denoise"), errors[1] * 0.9)

    def test_exposure_tone_and_what_is_behind(self):
        self.scene(shape("sphere", (0, 0, 0), 20, GRAY))

        def colors(*options):
            picture = self.render("a.stippel", *SIZE, *FROM_ABOVE, "--trace", "--samples", 2, "--sky",
                                  "white", *options)
            return picture[20, 32, 0], tuple(picture[0, 0])

        self.assertEqual(colors(), (0xBC, (255, 255, 255, 255)))
        self.assertEqual(colors("--exposure", -1), (137, (188, 188, 188, 255)))
        self.assertEqual(colors("--exposure", 2, "--tone", "none")[0], 255)
        self.assertTrue(240 < colors("--exposure", 2)[0] < 255)
        self.assertEqual(colors("--background", "transparent"), (0xBC, (0, 0, 0, 0)))
        self.assertEqual(colors("--background", "black"), (0xBC, (0, 0, 0, 255)))


class Running(RayCase):
    def test_a_seed_gives_one_picture_on_any_number_of_threads(self):
        self.write("a.las", las.file(las.hills(30000)))
        self.write("a.nii", slab((5, 12)))
        self.write("a.obj", scenes.obj(*scenes.jittered_sheet(60, 20, 1)))
        self.scene({"file": "a.las"}, {"file": "a.nii", "style": {"opacity-curve": "0:0.2,200:0.2"}},
                   {"file": "a.obj"},
                   shape("sphere", (20, 0, 9), 12, material="glass"))
        view = "a.stippel", *FROM_ABOVE, "--trace", "--samples", 6
        first = self.values(*view, "--threads", 1)
        np.testing.assert_array_equal(self.values(*view, "--threads", 5), first)
        self.assertGreater((self.values(*view, "--seed", 1) != first).mean(), 0.5)

    @too_slow_when_sanitized
    def test_a_cloud_beyond_the_memory_is_thinned_and_stays_closed(self):
        self.write("a.las", las.file(las.points(las.grid(80, 0.05))))
        view = "a.las", *FROM_ABOVE, "--radius", 0.05, "--memory", "64M"
        result = self.stippel("render", *view, *SIZE, "--shade", "depth", "--timings")
        self.assertLess(json.loads(result.stdout)["points_drawn"], 1e6)
        depths = self.depths(*view)
        self.assertGreater(np.isfinite(depths).mean(), 0.93)
        self.assertLess(np.nanmax(abs(depths - 20)), 0.6)
        self.assertIn("of 2,563,201 points", result.stderr)
        from_afar = self.depths(*view, *pictures.camera((0, 0, 5000), (0, 0, 0)), "--grids", "64,40,64,40")
        self.assertLess(np.nanmax(abs(from_afar - 5000)), 0.6)

    def test_an_output_that_cannot_be_written_fails_before_the_tracing(self):
        (self.folder / "a.png").mkdir()
        endless = "demo", "spheres", "--samples", 1000000
        self.assertIn("cannot write", self.stippel(*endless, "-o", "a.png", status=FAILED).stderr)
        self.assertIn("ffmpeg", self.stippel(*endless, "--turntable", 2, "-o", "a.mp4", status=FAILED,
                                             env={"PATH": ""}).stderr)
        self.assertIn(".hdr", self.stippel(*endless, "--shade", "normal", "-o", "a.hdr", status=2).stderr)

    def test_a_time_limit_ends_it(self):
        result = self.stippel("demo", "spheres", *SIZE, "--time", 0.05, "--timings", "-o", "a.png")
        self.assertTrue(1 <= json.loads(result.stdout)["samples"] < 100000)

    def test_an_interruption_saves_the_samples_so_far(self):
        terminal, seen_as = os.openpty()
        self.addCleanup(os.close, terminal)
        with subprocess.Popen([BUILD / "stippel", "demo", "spheres", *SIZE, "--samples", "1000000", "-o",
                               "a.png"],
                              cwd=self.folder, env=self.environment, stderr=seen_as,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            os.close(seen_as)
            shown = b""
            while b"left" not in shown:
                shown += os.read(terminal, 999)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(PATIENCE_S), 0)
        self.assertIn(b"Tracing", shown)
        self.assertIn(b"of 1000000 samples; saved a.png", os.read(terminal, 9999))
        self.assertGreater(pictures.color_count(pictures.read(self.folder / "a.png")), 300)

    def test_what_cannot_light_it_is_named(self):
        self.scene(floor())
        self.write("bad.hdr", b"#?RADIANCE\n")
        for options, status, cause in ((("--sky", "bad.hdr"), FAILED, "bad.hdr"),
                                       (("--sun", "2026-06-21T12:00Z"), 2, "--crs"),
                                       (("--sun", "noon"), 2, "AZIMUTH")):
            self.assertIn(cause, self.stippel("render", "a.stippel", "--trace", *options, "-o", "a.png",
                                              status=status).stderr)
        self.assertNotIn("a.png", self.files())
