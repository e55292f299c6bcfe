"""Orbiting in the real window, on the private desktop of the window's tests."""
import json
import math
import os
import runpy
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from process import run

DESKTOP = Path(__file__).resolve().parents[1] / "tests/window/desktop.py"
# A gaming mouse's rate, so that the window never waits for input.
MOVES_PER_SECOND, ORBIT_SECONDS = 250, 5
PATIENCE_S = 300


@contextmanager
def private_desktop() -> Iterator[None]:
    environment = dict(os.environ)
    desktop = runpy.run_path(str(DESKTOP))["Desktop"]("2400x1300")
    try:
        yield
    finally:
        desktop.close()
        os.environ.clear()
        os.environ.update(environment)


def wait_until_loaded(window: subprocess.Popen[str]) -> None:
    """A window that has nothing left to load uses no processor time."""
    used = None
    for _ in range(PATIENCE_S):
        time.sleep(1)
        if window.poll() is not None:
            raise RuntimeError(f"the window ended with {window.returncode}")
        before, used = used, Path(f"/proc/{window.pid}/stat").read_text().rpartition(") ")[2].split()[11:13]
        if used == before:
            return
    raise RuntimeError("the window never finished loading")


def drag_to_and_fro(window: subprocess.Popen[str]) -> None:
    handle = run("xdotool", "search", "--onlyvisible", "--pid", window.pid).output.split()[-1]
    moves: list[object] = []
    for step in range(MOVES_PER_SECOND * ORBIT_SECONDS):
        # Never still, not even where it turns back.
        x = 1100 + 2 * (abs((step + 600) % 800 - 400) - 200)
        y = 600 + round(30 * math.sin(step / 100))
        moves += ["mousemove", "--window", handle, x, y, "sleep", 1 / MOVES_PER_SECOND]
    run("xdotool", "mousemove", "--window", handle, 1100, 600, "mousedown", 1, *moves, "mouseup", 1)


def orbit_frame_ms(program: Path, scan: Path, environment: Mapping[str, str]) -> float:
    command = [str(program), str(scan), "--timings", "--size", "1920x1080", "--backend", "cpu"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, **environment}) as window:
        try:
            wait_until_loaded(window)
            drag_to_and_fro(window)
        finally:
            window.terminate()
        frame_ms = json.loads(window.communicate()[0])["frame_ms"]
    if frame_ms is None:
        raise RuntimeError("the window drew no frames during the drag")
    return float(frame_ms)
