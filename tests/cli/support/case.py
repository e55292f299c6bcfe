"""Running the programs, in a temporary folder and with no display."""
import csv
import functools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from . import pictures

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("STIPPEL_BUILD", ROOT / "build")).resolve()
CORPUS = Path(os.environ.get("STIPPEL_CORPUS", ROOT.parent / "shared/corpus")).resolve()
SANITIZED = "ASAN_OPTIONS" in os.environ
DONE, FAILED, USAGE, DAMAGED = 0, 1, 2, 3
PATIENCE_S = 120

too_slow_when_sanitized = unittest.skipIf(SANITIZED, "it takes too long under the sanitizers")
needs_corpus = unittest.skipUnless((CORPUS / "points").is_dir(), f"there is no corpus in {CORPUS}")


def with_own_disk(folder, size, preparation="true"):
    """The start of a command that sees an empty file system of that size at `folder`. No one else does."""
    script = f'mount -t tmpfs -o size={size} none {folder} && {preparation} && exec "$@"'
    return "unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"


def needs_own_disk(test):
    @functools.wraps(test)
    def checked(self):
        if subprocess.run([*with_own_disk(self.folder, 4096), "true"], capture_output=True).returncode:
            self.skipTest("this user may not make a mount namespace")
        test(self)
    return checked


def corpus_manifest(*suffixes):
    """The rows for point files with those suffixes, each with its "path"."""
    with open(CORPUS / "points/manifest.tsv", newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [{**row, "path": CORPUS / "points" / row["file"]} for row in rows
                if row["file"].endswith(suffixes)]


class Case(unittest.TestCase):
    """Programs run in `self.folder`, so plain file names do. Their cache is `self.cache`, outside it."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="stippel-test-")))
        self.cache = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="stippel-cache-")))
        self.environment = {name: value for name, value in os.environ.items()
                            if name not in ("DISPLAY", "WAYLAND_DISPLAY", "STIPPEL_SIMD")}
        self.environment.update(XDG_CACHE_HOME=str(self.cache), XDG_DATA_HOME=str(self.cache / "data"),
                                LC_ALL="C.UTF-8", MESA_SHADER_CACHE_DISABLE="true")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return name

    def files(self):
        """Everything in the folder, as names and contents."""
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in self.folder.rglob("*")
                if path.is_file()}

    def execute(self, program, *arguments, status=DONE, env=None, **options):
        """Fails unless it exits with `status`, or one of a tuple. Only its standard error is made text."""
        command = [str(program), *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stdin": subprocess.DEVNULL, "cwd": self.folder, **options}
        result = subprocess.run(command, stderr=subprocess.PIPE, env={**self.environment, **(env or {})},
                                timeout=PATIENCE_S, **options)
        result.stderr = result.stderr.decode(errors="replace")
        self.assertIn(result.returncode, status if isinstance(status, tuple) else (status,),
                      f"{' '.join(command)}\n{result.stderr}")
        self.assertNotRegex(result.stderr, "CRITICAL|Sanitizer|runtime error")
        return result

    def stippel(self, *arguments, **options):
        result = self.execute(BUILD / "stippel", *arguments, **options)
        result.stdout = (result.stdout or b"").decode()
        return result

    def peak_mebibytes(self, *arguments, within=()):
        """Linux starts a child's count at its parent's size, so a small process stands in between."""
        measure = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
                   "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        result = self.execute(*within, sys.executable, "-c", measure, BUILD / "stippel", *arguments)
        return int(result.stdout.split()[-1]) / 1024

    def info(self, *arguments, **options):
        """The JSON of one file."""
        return json.loads(self.stippel("info", "--json", *arguments, **options).stdout)

    def fields(self, name):
        """The lowest and highest value of each field, by name."""
        return {field["name"]: (field["min"], field["max"]) for field in self.info(name, "--stats")["fields"]}

    def records(self, name, **options):
        """A result whose `stdout` is the file's uncompressed records."""
        return self.execute(BUILD / "tests/dump-records", name, **options)

    def render(self, *arguments, **options):
        """A small picture from the CPU, as an array of RGBA. Later arguments override those defaults."""
        self.stippel("render", "--size", pictures.SIZE, "--backend", "cpu", *arguments, "-o", "picture.png",
                     **options)
        return pictures.read(self.folder / "picture.png")

    def assert_records(self, name, expected, **options):
        """Returns the messages."""
        result = self.records(name, **options)
        self.assertEqual(len(result.stdout), expected.nbytes, result.stderr)
        self.assertTrue(result.stdout == expected.tobytes(), f"the records differ\n{result.stderr}")
        return result.stderr

    def assert_same_picture(self, picture, expected):
        self.assertGreater(pictures.color_count(expected), 1, "the picture is blank")
        self.assertEqual(pictures.changed_share(picture, expected), 0)
