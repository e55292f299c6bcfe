"""A private desktop for the tests: Xvfb, a window manager and a session bus, with mouse and keyboard."""
import os
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE_S = 60


def wait_for(condition, what):
    """Returns the first true value of `condition()`. `what` is a text, or a function that gives one."""
    deadline = time.monotonic() + PATIENCE_S
    while True:
        value = condition()
        if value:
            return value
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what() if callable(what) else what}")
        time.sleep(0.01)


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=PATIENCE_S).stdout


def type_and_enter(text):
    xdotool("type", "--", text)
    xdotool("key", "Return")


def pointer_position():
    fields = dict(field.split(":") for field in xdotool("getmouselocation").split())
    return int(fields["x"]), int(fields["y"])


def active_title():
    return subprocess.run(["xdotool", "getactivewindow", "getwindowname"], capture_output=True,
                          text=True).stdout.strip()


def drag(button, start, end, steps=4):
    moves = []
    for step in range(1, steps + 1):
        moves += ["mousemove", *(round(a + (b - a) * step / steps) for a, b in zip(start, end))]
    xdotool("mousemove", *start, "mousedown", button, *moves, "mouseup", button)


class Desktop:
    """Changes the environment of this process, so that nothing reaches the user's own desktop."""

    def __init__(self, size="1400x900"):
        self.folder = tempfile.TemporaryDirectory(prefix="stippel-desktop-", ignore_cleanup_errors=True)
        self.processes = []
        for name in list(os.environ):
            if name.startswith(("XDG_", "GTK_", "GDK_", "LC_", "WAYLAND_", "DBUS_", "AT_SPI_", "NO_AT_")):
                del os.environ[name]
        os.environ.update(HOME=self.folder.name, XDG_RUNTIME_DIR=self.folder.name, LANG="C.UTF-8",
                          LANGUAGE="C", GSETTINGS_BACKEND="memory", GIO_USE_VFS="local", GDK_BACKEND="x11",
                          GIO_USE_VOLUME_MONITOR="unix")
        try:
            self._start_servers(size)
        except BaseException:
            self.close()
            raise

    def _start(self, *command, **options):
        self.processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True,
                                               **options))
        return self.processes[-1]

    def _first_line(self, *command):
        output = self._start(*command, stdout=subprocess.PIPE, text=True).stdout
        line = output.readline().strip() if select.select([output], [], [], PATIENCE_S)[0] else ""
        if not line:
            raise RuntimeError(f"{command[0]} did not start")
        return line

    def _start_servers(self, size):
        number = self._first_line("Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp",
                                  "-noreset")
        os.environ["DISPLAY"] = f":{number}"
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = self._first_line("dbus-daemon", "--session", "--nofork",
                                                                  "--print-address")
        ready = Path(self.folder.name, "openbox-is-ready")
        self._start("openbox", "--startup", f"touch {ready}", stdout=subprocess.DEVNULL)
        wait_for(ready.exists, "the window manager")

    def close(self):
        for process in reversed(self.processes):
            # The bus has started the accessibility services, in its own group.
            os.killpg(process.pid, signal.SIGTERM)
            process.wait()
            if process.stdout:
                process.stdout.close()
        self.folder.cleanup()
