"""Drives the real window on a private desktop: test_window.py BUILD_DIR [unittest's arguments]."""
import os
import signal
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from case import WindowCase
from desktop import Desktop

MODULES = ["navigation_cases", "panel_cases", "file_cases", "filter_cases", "source_cases", "layer_cases",
           "motion_cases", "scene_cases", "volume_cases", "trace_cases", "run_cases"]


def load_tests(loader, _found, _pattern):
    return loader.loadTestsFromNames(MODULES)


def run_side_by_side(build):
    """The tests mostly wait, so each module gets a process and a desktop of its own."""
    def run(module):
        return subprocess.run([sys.executable, __file__, build, module], text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT)
    with ThreadPoolExecutor(len(MODULES)) as pool:
        results = list(pool.map(run, MODULES))
    for module, result in zip(MODULES, results):
        print(f"{module}: {result.stdout}")
    return any(result.returncode for result in results)


def run_here(build, arguments):
    WindowCase.program = Path(build, "stippel-window").resolve()
    leaks = f"suppressions={Path(__file__).resolve().with_name('leaks.supp')}:print_suppressions=0"
    os.environ["LSAN_OPTIONS"] = f"{os.environ.get('LSAN_OPTIONS', '')}:{leaks}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    desktop = Desktop()
    try:
        module = None if arguments[0].split(".")[0] in MODULES else __name__
        return not unittest.main(module, argv=[__file__, *arguments], exit=False).result.wasSuccessful()
    finally:
        desktop.close()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(run_here(sys.argv[1], sys.argv[2:]) if sys.argv[2:] else run_side_by_side(sys.argv[1]))
