"""Runs stippel-window and looks at it as a user does: its pixels, and its controls through AT-SPI."""
import os
import re
import subprocess
import tempfile
import warnings

import numpy as np
from PIL import ImageGrab

from desktop import PATIENCE_S, active_title, wait_for, xdotool


def accessibility():
    """Importing it connects to the bus, so that has to wait until the desktop is there."""
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="pyatspi")
    warnings.filterwarnings("ignore", category=ImportWarning)
    import pyatspi
    return pyatspi


class Window:
    def __init__(self, program, arguments, environment=None):
        self.atspi = accessibility()
        self.errors = tempfile.TemporaryFile("w+", errors="replace")
        self.scale = int((environment or {}).get("GDK_SCALE", 1))
        self.process = subprocess.Popen([program, *map(str, arguments)], stdout=subprocess.PIPE, text=True,
                                        stderr=self.errors, env={**os.environ, **(environment or {})})
        self.root = None
        self.known = {}
        self.outcome = None

    def wait_until_shown(self, title="stippel"):
        self.root = wait_for(self._application, "the window's program to show up")
        self.wait_for_focus(title)

    def wait_for_focus(self, title):
        wait_for(lambda: active_title().endswith(title), f"the window {title!r} to get the keyboard")
        wait_for(lambda: any(title in top.name for top in self.root if top and self.has(top, "ACTIVE")),
                 f"the window {title!r} to be active")

    def _application(self):
        if self.process.poll() is not None:
            raise AssertionError(f"the window ended at once: {self.close()}")
        for application in self.atspi.Registry.getDesktop(0):
            try:
                if application and application.get_process_id() == self.process.pid:
                    return application
            except RuntimeError:  # one that has just ended
                continue
        return None

    def close(self):
        """Returns the exit status, the standard output and the standard error."""
        if not self.outcome:
            self.process.terminate()
            try:
                output = self.process.communicate(timeout=PATIENCE_S)[0]
            finally:
                self.process.kill()
            self.errors.seek(0)
            self.outcome = self.process.returncode, output, self.errors.read()
            self.errors.close()
        return self.outcome

    def has(self, control, state):
        return control.getState().contains(getattr(self.atspi, "STATE_" + state))

    def _walk(self, parent):
        for child in parent:
            if child and self.has(child, "SHOWING"):
                yield child
                if child.getRoleName() not in ("table", "combo box"):
                    yield from self._walk(child)

    def _matches(self, control, pattern, role):
        return (re.fullmatch(pattern, control.name, re.DOTALL) and (not role or role in control.getRoleName())
                and self.has(control, "SHOWING"))

    def look(self, pattern, role=None):
        """The showing control whose whole name matches, or None. A part of the role's name will do."""
        try:
            known = self.known.get((pattern, role))
            if not known or not self._matches(known, pattern, role):
                matches = (each for each in self._walk(self.root) if self._matches(each, pattern, role))
                known = next(matches, None)
            self.known[pattern, role] = known
            return known
        except (RuntimeError, LookupError):  # a control went away while it was being looked at
            self.known.clear()
            return self.look(pattern, role) if self.process.poll() is None else None

    def names(self):
        return [control.name for control in self._walk(self.root) if control.name]

    def focused_entry(self):
        return next((control for control in self._walk(self.root)
                     if self.has(control, "FOCUSED") and self.has(control, "EDITABLE")), None)

    def find(self, pattern, role=None):
        return wait_for(lambda: self.look(pattern, role), lambda: f"{pattern!r} among {self.names()}")

    def wait_until_gone(self, pattern, role=None):
        wait_for(lambda: not self.look(pattern, role), f"{pattern!r} to go")

    def wait_for_state(self, pattern, role, state, wanted=True):
        wait_for(lambda: self.has(self.find(pattern, role), state) == wanted,
                 f"{state} = {wanted} on {pattern}")

    def numbers(self, pattern):
        """The groups of the label that matches, as numbers."""
        match = wait_for(lambda: re.fullmatch(pattern, self.find(pattern, "label").name), pattern)
        return [float(group.replace(",", "")) for group in match.groups()]

    def box(self, control):
        """Left, top, width and height on the screen, in pixels."""
        def laid_out():
            extents = control.queryComponent().getExtents(self.atspi.DESKTOP_COORDS)
            return extents.width > 1 and [self.scale * number for number in extents]
        return wait_for(laid_out, f"{control.name!r} to be laid out")

    def centre(self, control):
        left, top, width, height = self.box(control)
        return left + width // 2, top + height // 2

    def click(self, pattern, role=None):
        self.wait_for_state(pattern, role, "SENSITIVE")
        xdotool("mousemove", *self.centre(self.find(pattern, role)), "click", 1)

    def view_box(self):
        return self.box(self.find("View", "drawing area"))

    def on_screen(self, position):
        left, top = self.view_box()[:2]
        return round(left + position[0]), round(top + position[1])

    def screenshot(self, box):
        """As rows of RGB."""
        left, top, width, height = box
        return np.asarray(ImageGrab.grab((left, top, left + width, top + height))).astype(np.int16)

    def picture(self):
        return self.screenshot(self.view_box())

    def wait_for_picture(self, condition, what):
        def satisfying():
            picture = self.picture()
            return [picture] if condition(picture) else None
        return wait_for(satisfying, what)[0]
