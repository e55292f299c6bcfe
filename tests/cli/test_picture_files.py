"""Writing pictures in each format, and reading panoramas."""
import io
import json
import random
import struct
import zlib

import numpy as np
from PIL import Image, JpegImagePlugin, TiffImagePlugin

from support import DONE, FAILED, USAGE, Case, las, pictures
from support.case import BUILD
from test_outputs import limit_file_size

TOOL = BUILD / "tests/convert-floats"
WIDTH, HEIGHT = 150, 21
PLAIN_HDR = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"


def light(channels=3, width=WIDTH):
    """Noise over many stops, with even stretches for runs."""
    values = np.exp(np.random.default_rng(1).uniform(-6, 6, (HEIGHT, width, channels))).astype("<f4")
    values[2, 3:], values[5, 2:40] = 0.9999, 0
    return values


def depths():
    values = light(1) + np.float32(1000)
    values[0, :5] = np.nan
    return values


def encoded(levels, kind, **options):
    file = io.BytesIO()
    Image.fromarray(levels.astype("u1")).save(file, kind, **options)
    return file.getvalue()


def parse_tiff(content):
    """Pillow reads the tags of any TIFF, but floats only in one channel."""
    tags, file = TiffImagePlugin.ImageFileDirectory_v2(content[:8]), io.BytesIO(content)
    file.seek(tags.next)
    tags.load(file)
    strips = b"".join(zlib.decompress(content[at:at + size]) for at, size in zip(tags[273], tags[279]))
    return np.frombuffer(strips, "<f4").reshape(tags[257], tags[256], tags[277]), tags


def parse_radiance(content):
    file, planes = io.BytesIO(content.removeprefix(PLAIN_HDR + b"-Y 21 +X 150\n")), bytearray()
    for row in range(HEIGHT):
        assert file.read(4) == bytes([2, 2, 0, WIDTH])
        while len(planes) < (row + 1) * 4 * WIDTH:
            count = file.read(1)[0]
            planes += file.read(1) * (count - 128) if count > 128 else file.read(count)
    pixels = np.array(planes, float).reshape(HEIGHT, 4, WIDTH).transpose(0, 2, 1)
    return pixels[..., :3] * 2 ** (pixels[..., 3:] - 136)


class Floats(Case):
    def save(self, name, values, **options):
        height, width, channels = values.shape
        result = self.execute(TOOL, "save", name, width, height, channels, stdin=None,
                              input=values.astype("<f4").tobytes(), **options)
        return result.stderr if result.returncode else (self.folder / name).read_bytes()

    def read_all(self, names, status=DONE):
        """The pictures, which are empty where refused, and the messages."""
        result = self.execute(TOOL, "read", *names, status=status)
        output, found = io.BytesIO(result.stdout), []
        for _ in names:
            width, height = struct.unpack("<ii", output.read(8))
            found.append(np.frombuffer(output.read(12 * width * height), "<f4").reshape(height, width, 3))
        return found, result.stderr.splitlines()

    def read(self, content):
        return self.read_all([self.write("sky", content)])[0][0]

    def ffmpeg(self, *arguments, data=b""):
        return self.execute("ffmpeg", "-v", "error", *arguments, stdin=None, input=data).stdout

    def ffmpeg_reads(self, name):
        planes = self.ffmpeg("-i", name, "-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-")
        return np.frombuffer(planes, "<f4").reshape(3, HEIGHT, WIDTH)[[2, 0, 1]].transpose(1, 2, 0)

    def ffmpeg_writes(self, name, values, *options):
        self.ffmpeg("-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-s", f"{WIDTH}x{HEIGHT}", "-i", "-", *options,
                    name, data=values.transpose(2, 0, 1)[[1, 2, 0]].tobytes())
        return (self.folder / name).read_bytes()

    def assert_close(self, values, expected, share):
        """Within that share of each pixel's brightest channel."""
        self.assertEqual(values.shape, expected.shape)
        self.assertTrue((np.abs(values - expected) <= share * expected.max(axis=2, keepdims=True)).all())

    def test_tiff(self):
        self.save("depth.TIF", depths())
        with Image.open(self.folder / "depth.TIF") as image:
            np.testing.assert_array_equal(np.asarray(image), depths()[..., 0])
            self.assertEqual(image.tag_v2[42113], "nan")
        for channels in 3, 4:
            values, tags = parse_tiff(self.save("a.tiff", light(channels) - 1))
            np.testing.assert_array_equal(values, light(channels) - 1)
            self.assertEqual(tags.get(338), (1,) if channels == 4 else None)

    def test_pfm(self):
        for values, kind in (depths(), b"Pf"), (light() - 1, b"PF"):
            self.assertEqual(self.save("a.pfm", values), kind + b"\n150 21\n-1.0\n" + values[::-1].tobytes())
        on_white = self.save("a.pfm", np.array([[[0.5, 0.25, 0, 0.5]]]))
        self.assertEqual(struct.unpack("<3f", on_white[-12:]), (1, 0.75, 0.5))

    def test_exr(self):
        self.save("a.exr", light() - 1)
        np.testing.assert_array_equal(self.ffmpeg_reads("a.exr"), light() - 1)
        self.assert_close(self.read(self.save("a.exr", light(4))), light(4)[..., :3], 1 / 2048)
        self.assertTrue(self.save("a.exr", depths()).endswith(depths()[-1].tobytes()))

    def test_radiance(self):
        content = self.save("a.hdr", light())
        self.assertLess(len(content), 4 * WIDTH * HEIGHT)
        self.assert_close(parse_radiance(content), light(), 1 / 250)
        self.assert_close(self.read(self.save("a.hdr", light(width=5))), light(width=5), 1 / 250)

    def test_radiance_refuses_what_it_would_spoil(self):
        self.write("a.hdr", b"precious")
        self.assertRegex(self.save("a.hdr", depths(), status=FAILED), r"a\.hdr.*depth.*\.tif")
        self.assertRegex(self.save("a.hdr", light() - 1, status=FAILED), r"a\.hdr.*negative.*\.tif")
        self.assertEqual(self.files(), {"a.hdr": b"precious"})

    def test_a_write_that_fails_halfway(self):
        for name in "a.tif", "a.exr", "a.pfm", "a.hdr":
            message = self.save(name, light(), status=FAILED, preexec_fn=limit_file_size)
            self.assertEqual(message, f"{name}: cannot write: File too large\n")
        self.assertEqual(self.files(), {})

    def test_reading_radiance(self):
        content = self.save("a.hdr", light())
        np.testing.assert_array_equal(self.read(content), parse_radiance(content))
        flat = b"#?RGBE\nEXPOSURE=2\n\n+Y 2 +X 8\n" + bytes([128, 64, 0, 130] * 8 + [9, 9, 9, 0] * 8)
        self.assertEqual(self.read(flat).tolist(), [[[0, 0, 0]] * 8, [[1, 0.5, 0]] * 8])

    def test_reading_exr(self):
        values = light()
        values[0, 0] = values[18, 7] = 1e6, 70000, 3
        sky = self.read(self.ffmpeg_writes("a.exr", values, "-compression", "zip16"))
        self.assert_close(sky, values, 1 / 2048)

    def test_reading_pfm(self):
        odd = np.array([np.nan, -1, np.inf, 2], ">f4").tobytes()
        self.assertEqual(self.read(b"Pf\n2 2\n1.0\n" + odd).tolist(), [[[0] * 3, [2] * 3], [[0] * 3] * 2])
        np.testing.assert_array_equal(self.read(b"PF\r\n150 21\r\n-1\r\n" + light()[::-1].tobytes()), light())

    def test_reading_photographs(self):
        levels = np.tile([255, 188, 5], (8, 16, 1))
        expected = np.tile([1, 0.50289, 0.00152], (8, 16, 1))
        self.assert_close(self.read(encoded(levels, "PNG")), expected, 1e-5)
        self.assert_close(self.read(encoded(levels, "JPEG", quality=100, progressive=True)), expected, 0.02)

    def test_sizes_that_the_file_cannot_back(self):
        png, jpeg = encoded(light(), "PNG"), encoded(light()[:8, :8], "JPEG")
        exr, frame = self.save("a.exr", light()), jpeg.index(b"\xff\xc0")
        tall = exr.replace(struct.pack("<ii", WIDTH - 1, HEIGHT - 1), struct.pack("<ii", 9, 2 ** 31 - 1))
        for content, words in [(PLAIN_HDR + b"-Y 8192 +X 16384\n" + bytes(999), "too short"),
                               (PLAIN_HDR + b"-Y 1 +X 16385\n" + bytes(70000), "16384"),
                               (b"PF\n9000 9000\n-1\n" + bytes(99), "too short"), (tall, "16384"),
                               (png[:16] + struct.pack(">ii", 16384, 16384) + png[24:], "too short"),
                               (jpeg[:frame + 5] + b"\x30\0\x30\0" + jpeg[frame + 9:], "too short"),
                               (b"GIF89a", "Radiance")]:
            self.assertRegex(self.read_all([self.write("sky", content)], FAILED)[1][0], f"^sky: .*{words}")

    def test_damage(self):
        chance, small = random.Random(1), light(width=12)[:6]
        whole = [self.save(name, small) for name in ("a.hdr", "a.pfm", "a.exr")]
        cut, changed = [], []
        for content in *whole, encoded(small, "PNG"), encoded(small, "JPEG"):
            for length in *range(1, 40), *chance.sample(range(len(content) - 4), 20):
                cut.append(self.write(f"cut{len(cut)}", content[:length]))
            for _ in range(60):
                at = chance.randrange(chance.choice((60, len(content))))
                changed.append(self.write(f"changed{len(changed)}",
                                          content[:at] + chance.randbytes(1) + content[at + 1:]))
        self.assertEqual([line.split(":")[0] for line in self.read_all(cut, FAILED)[1]], cut)
        found, messages = self.read_all(changed, FAILED)
        self.assertEqual([line.split(":")[0] for line in messages],
                         [name for name, sky in zip(changed, found) if sky.size == 0])
        self.assertTrue(all(np.isfinite(sky).all() and (sky >= 0).all() for sky in found))


class Rendered(Case):
    def setUp(self):
        super().setUp()
        self.write("a.las", las.file(las.hills(2000)))

    def render_to(self, output, *arguments, **options):
        return self.stippel("render", "--size", pictures.SIZE, "--backend", "cpu", "-o", output, *arguments,
                            **options)

    def stored_style(self, *arguments):
        self.render_to("out/b.stippel", *arguments, "--replace")
        return json.loads((self.folder / "out/b.stippel").read_text()).get("style", {})

    def test_jpeg_and_ppm_are_the_png_on_white(self):
        clear = "a.las", "--background", "transparent"
        picture = self.render(*clear)
        alpha = picture[..., 3:] / 255
        self.assertTrue(0 < alpha.mean() < 0.9)
        expected = picture[..., :3] * alpha + 255 * (1 - alpha)
        self.render_to("a.PPM", *clear)
        self.assertLessEqual(np.abs(pictures.read(self.folder / "a.PPM")[..., :3] - expected).max(), 1)
        self.render_to("a.jpeg", *clear, "--turntable", 1)
        self.assertLess(np.abs(pictures.read(self.folder / "a-0000.jpeg")[..., :3] - expected).mean(), 2)
        with Image.open(self.folder / "a-0000.jpeg") as image:
            self.assertEqual((image.format, JpegImagePlugin.get_sampling(image)), ("JPEG", 0))

    def test_floats_need_rays(self):
        self.assertIn("--trace", self.render_to("a.tif", "absent.las", status=USAGE).stderr)

    def test_options_that_need_rays(self):
        result = self.render_to("a.png", "a.las", "--sun", "none", "--no-trace", "--glow", 2, "--time", "5m")
        self.assertEqual(result.stderr, "stippel: --sun, --glow, --time do nothing without --trace\n")
        self.assertIn("--time", self.render_to("a.png", "a.las", "--time", "5d", status=USAGE).stderr)
        self.assertRegex(self.stippel("render", "--help").stdout,
                         r"Tracing Options:\n  --trace (.*\n)+  --time=")

    def test_the_sky_image_is_an_input(self):
        self.write("sky.png", b"precious")
        self.assertIn("inputs", self.render_to("sky.png", "a.las", "--sky", "sky.png", status=USAGE).stderr)

    def test_flags_over_a_scene_file(self):
        (self.folder / "out").mkdir()
        self.assertEqual(self.stored_style("a.las", "--trace", "--sky", "sky.hdr", "--background", "white"),
                         {"trace": True, "sky-image": "../sky.hdr", "background": "white",
                          "backdrop": "background"})
        (self.folder / "out/b.stippel").rename(self.folder / "out/a.stippel")
        self.assertEqual(self.stored_style("out/a.stippel", "--no-trace", "--sky", "white",
                                           "--backdrop", "sky", "--background", "black"),
                         {"sky": "white", "backdrop": "sky"})
