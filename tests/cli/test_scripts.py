"""scripts/run, in a copy of the project whose package manager and build tools are stand-ins."""
import re
import shutil

from support import BUILD, FAILED, ROOT, Case, las, pictures

STAND_INS = {
    "dpkg-query": 'cat "$STATE/installed"',
    "id": 'echo "${USER_ID:-0}"',
    "sudo": 'echo sudo >>"$STATE/calls"; exec "$@"',
    "apt-get": '''case "$*" in
        *update*) echo update >>"$STATE/calls"; touch "$STATE/lists" ;;
        *--simulate*) test -e "$STATE/lists" ;;
        *) echo "install $DEBIAN_FRONTEND" >>"$STATE/calls" ;;
    esac''',
    "meson": "true",
    "ninja": "true",
}


class Run(Case):
    def setUp(self):
        super().setUp()
        self.project = self.folder / "the project"
        shutil.copytree(ROOT / "scripts", self.project / "scripts")
        (self.project / "build").mkdir()
        (self.project / "build/stippel").symlink_to(BUILD / "stippel")
        for name, text in STAND_INS.items():
            self.write_program(f"state/{name}", text)
        self.write("state/calls", b"")
        self.environment.update(STATE=str(self.folder / "state"),
                                PATH=f"{self.folder / 'state'}:{self.environment['PATH']}")
        self.pretend_missing()
        self.write("a scan.las", las.file(las.hills(500)))

    def write_program(self, name, text):
        (self.folder / self.write(name, f"#!/bin/sh\n{text}\n".encode())).chmod(0o755)

    def pretend_missing(self, *missing):
        words = re.findall(r"[\w.+-]+", (ROOT / "scripts/packages.sh").read_text())
        self.write("state/installed", "".join(f"{'config-files' if word in missing else 'installed'} {word}\n"
                                              for word in words).encode())

    def run_script(self, *arguments, **options):
        return self.execute(self.project / "scripts/run", *arguments, **options)

    def show_scan(self, **options):
        return self.run_script("a scan.las", "--size", "40x30", **options)

    def calls(self):
        return (self.folder / "state/calls").read_text().splitlines()

    def test_with_no_display_it_writes_a_new_picture_and_says_where(self):
        self.write("stippel.png", b"precious")
        self.assertIn(str(self.folder / "stippel-2.png"), self.show_scan().stdout.decode())
        self.assertEqual(pictures.read(self.folder / "stippel-2.png").shape, (30, 40, 4))
        self.assertEqual((self.folder / "stippel.png").read_bytes(), b"precious")
        self.assertEqual(self.calls(), [])

    def test_a_failure_claims_no_picture(self):
        self.assertEqual(self.run_script("absent.las", status=FAILED).stdout, b"")

    def test_with_a_display_it_opens_the_files_or_the_town(self):
        (self.project / "build/stippel").unlink()
        self.write_program(self.project / "build/stippel", 'printf "%s|" "$@"')
        self.assertEqual(self.run_script(env={"DISPLAY": "some"}).stdout, b"demo|town|")
        self.assertEqual(self.run_script("a scan.las", env={"WAYLAND_DISPLAY": "some"}).stdout,
                         b"a scan.las|")

    def test_it_installs_only_what_running_lacks_and_updates_only_without_lists(self):
        self.pretend_missing("meson", "libegl1", "xdotool")
        self.assertIn("Installing: meson libegl1\n", self.show_scan().stderr)
        self.show_scan(env={"USER_ID": "1000"})
        self.assertEqual(self.calls(), ["update", "install noninteractive", "sudo", "install noninteractive"])
