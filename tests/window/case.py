"""What the window's tests share."""
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np

import scans
from desktop import PATIENCE_S, active_title, drag, type_and_enter, wait_for, xdotool
from driver import Window

too_slow_when_sanitized = unittest.skipIf("ASAN_OPTIONS" in os.environ,
                                          "it takes too long under the sanitizers")
WIDTH, HEIGHT = 720, 600
PLAIN = ("--size", f"{WIDTH}x{HEIGHT}", "--backend", "cpu", "--bare", "--no-edl")
POINTS = r"([\d,]+) of ([\d,]+) points"
POSITION = r"X (\S+)  Y (\S+)  Z (\S+)"
ZOOM = r"Zoom ([\d.]+)×"
QUIET_S = 0.25
# The theme's fades and a blinking cursor would only make every wait for rest longer.
GTK_SETTINGS = "[Settings]\ngtk-cursor-blink=false\ngtk-enable-animations=false\n"


def camera_at(eye, target):
    return "--camera", ",".join(map(str, [*(scans.ORIGIN + eye), *(scans.ORIGIN + target)]))


class WindowCase(unittest.TestCase):
    program = None  # set by the entry point

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="stippel-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.site = scans.write(self.folder / "site.las", scans.site())
        xdotool("mousemove", 0, 0)

    def start(self, *arguments, title="stippel", **environment):
        home = self.folder / "home"
        for part in ".local/share", ".config/gtk-3.0":
            (home / part).mkdir(parents=True, exist_ok=True)
        (home / ".config/gtk-3.0/settings.ini").write_text(GTK_SETTINGS)
        self.window = Window(self.program, arguments, {"HOME": str(home), **environment})
        self.addCleanup(self.finish, self.window)
        self.window.wait_until_shown(title)
        return self.window

    def start_endless(self, *arguments):
        endless = scans.write_endless(self.folder / "endless.las")
        return self.start(endless, *PLAIN, "--memory", "256M", "--threads", 1, *arguments)

    def write_copc(self, stem, records):
        plain, copc = scans.write(self.folder / f"{stem}.las", records), self.folder / f"{stem}.copc.laz"
        subprocess.run([self.program.with_name("stippel"), "convert", plain, "-o", copc], check=True)
        return copc

    def finish(self, window):
        status, output, errors = window.close()
        self.assertEqual(status, 0, errors)
        self.assertNotRegex(errors, "CRITICAL|Gtk-WARNING|GLib-GObject-WARNING|Sanitizer|runtime error")
        return output

    def show_site(self, *arguments, view=("--view", "top"), **environment):
        """Returns the window and its picture, once that is complete."""
        window = self.start(self.site, *PLAIN, *view, *arguments, **environment)
        window.wait_for_picture(lambda picture: picture.any(), "the first points")
        # On a busy machine the last refresh, which may move the camera, comes after a long quiet.
        window.find("Drag to orbit.*", "label")
        return window, self.settled_picture()

    def wakeups(self):
        """How often its threads have given up the processor, or been made to."""
        total = 0
        for status in Path(f"/proc/{self.window.process.pid}/task").glob("*/status"):
            try:
                total += sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", status.read_text())))
            except OSError:  # the thread has just ended
                continue
        return total

    def wait_until_idle(self, quiet_s=QUIET_S):
        """Until no thread has woken for that long; the default outlasts the pause before a full frame."""
        last = [self.wakeups(), time.monotonic()]

        def is_quiet():
            if (now := self.wakeups()) != last[0] or self.is_running():
                last[:] = now, time.monotonic()
            return time.monotonic() - last[1] >= quiet_s
        wait_for(is_quiet, "the window to fall idle")

    def is_running(self):
        try:
            return any(stat.read_text().rpartition(") ")[2][0] in "RD"
                       for stat in Path(f"/proc/{self.window.process.pid}/task").glob("*/stat"))
        except OSError:  # a thread has just ended
            return True

    def settled_picture(self):
        self.wait_until_idle()
        return self.window.picture()

    def wait_for_colour(self, colour, present=True):
        return self.window.wait_for_picture(lambda picture: (scans.area(picture, colour) > 0) == present,
                                            f"{colour} to {'show' if present else 'go'}")

    def wait_for_roof(self, condition, what):
        """Returns where the roof is in the view, once that satisfies the condition."""
        picture = self.window.wait_for_picture(lambda now: condition(scans.middle(now, scans.RED)), what)
        return scans.middle(picture, scans.RED)

    def wait_for_change(self, before):
        self.window.wait_for_picture(lambda now: scans.changed_share(before, now) > 0.001, "another picture")
        return self.settled_picture()

    def wait_for_same(self, wanted):
        self.window.wait_for_picture(lambda now: scans.changed_share(wanted, now) == 0, "the earlier picture")

    def drop(self, layer, *uris):
        """Onto the empty window. Returns when that layer is there."""
        window = self.window
        target = window.centre(window.find("Open a scan"))
        command = [sys.executable, Path(__file__).with_name("drag_source.py"), *uris]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as source:
            try:
                wait_for(lambda: active_title() == "drag source", "the window to drag from")
                x, y = map(int, source.stdout.readline().split())
                xdotool("mousemove", x, y, "mousedown", 1, "mousemove", x + 15, y, "mousemove", x + 30, y)
                self.assertEqual(source.stdout.readline(), "dragging\n")
                xdotool("mousemove", *target)
                self.assertEqual(source.stdout.readline(), "accepted\n")
                xdotool("mouseup", 1)
                window.find(layer, "check box")
            finally:
                xdotool("mouseup", 1)
                source.kill()

    def point_at(self, position):
        xdotool("mousemove", *self.window.on_screen(position))

    def drag_by(self, button, start, offset):
        drag(button, self.window.on_screen(start), self.window.on_screen(np.add(start, offset)))

    def choose(self, combo, entry):
        """Picks an entry of a drop-down list as a screen reader does, which needs no pop-up."""
        self.window.wait_for_state(combo, "combo box", "SENSITIVE")
        control = self.window.find(combo, "combo box")
        self.assertTrue(control.querySelection().selectChild([item.name for item in control[0]].index(entry)))

    def from_menu(self, menu, item):
        self.window.click(f"{menu} menu")
        self.window.click(item, "push button")
        xdotool("mousemove", 0, 0)  # or a tooltip of what lay under the menu may cover the view

    def text_of(self, entry):
        return self.window.find(entry, "text").queryText().getText(0, -1)

    def enter(self, entry, text, role="text"):
        self.window.click(entry, role)
        xdotool("key", "ctrl+a")
        type_and_enter(text)

    def copied(self, news):
        """The clipboard's text, once the status line has that news."""
        self.window.find(news, "label")
        return subprocess.run(["xclip", "-out", "-selection", "clipboard"], check=True, capture_output=True,
                              text=True, timeout=PATIENCE_S).stdout

    def copied_matrix(self):
        self.window.click("Copy", "push button")
        return np.array([line.split(" ") for line in self.copied("Copied .* matrix").splitlines()], float)


class FileCase(WindowCase):
    def start(self, *arguments, **environment):
        # The file dialog makes GLib drop tables of its own, and only whole stacks tell those from our leaks.
        unwinding = f"{os.environ.get('ASAN_OPTIONS', '')}:fast_unwind_on_malloc=0:malloc_context_size=7"
        return super().start(*arguments, ASAN_OPTIONS=unwinding, **environment)

    def answer_dialog(self, title, path):
        self.window.wait_for_focus(title)
        # Completion would take a part in the typing, so the name is put in at one stroke.
        xdotool("key", "ctrl+l")
        entry = wait_for(self.window.focused_entry, "the dialog's entry")
        entry.queryEditableText().setTextContents(str(path))
        self.window.wait_for_state("Open|Save", "push button", "SENSITIVE")
        xdotool("key", "Return")
