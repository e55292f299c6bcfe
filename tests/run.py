"""Runs the test suites side by side, and counts their cases.

A suite is a program in tests/meson.build, a tests/cli/test_*.py or a tests/window/*_cases.py.
"""
import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
PATIENCE_S = 600


def count_cmocka(output: str) -> Counter[str]:
    # The summary repeats the lines of failed and skipped cases.
    marks = Counter(mark for mark, _ in set(re.findall(r"^\[ *(OK|FAILED|SKIPPED) *\] ([a-z]\S*)$", output,
                                                       re.MULTILINE)))
    return Counter(passed=marks["OK"], failed=marks["FAILED"], skipped=marks["SKIPPED"])


def count_unittest(output: str) -> Counter[str]:
    ran = sum(map(int, re.findall(r"^Ran (\d+) tests? in", output, re.MULTILINE)))
    skipped = sum(map(int, re.findall(r"^(?:OK|FAILED) \(.*skipped=(\d+)", output, re.MULTILINE)))
    # A case with several failed subtests is listed once for each.
    failed = len(set(re.findall(r"^(?:FAIL|ERROR): \S+ \((\S+)\)", output, re.MULTILINE)))
    return Counter(passed=max(ran - failed - skipped, 0), failed=failed, skipped=skipped)


@dataclass
class Suite:
    name: str
    command: list[str]
    count: Callable[[str], Counter[str]]


def find_suites(build: Path, pattern: str | None) -> list[Suite]:
    """The slow ones come first, so that none is left to run alone at the end."""
    chosen = ["-k", pattern] if pattern else []
    window = [Suite(f"window/{file.stem}",
                    [sys.executable, str(file.with_name("test_window.py")), str(build), file.stem, *chosen],
                    count_unittest) for file in sorted(TESTS.glob("window/*_cases.py"))]
    cli = [Suite(f"cli/{file.stem}",
                 [sys.executable, "-m", "unittest", "discover", "-s", str(file.parent), "-p", file.name,
                  *chosen], count_unittest) for file in sorted(TESTS.glob("cli/test_*.py"))]
    programs = json.loads((build / "meson-info/intro-tests.json").read_text())
    library = [Suite(f"library/{test['name']}", test["cmd"] + ([f"*{pattern}*"] if pattern else []),
                     count_cmocka) for test in programs]
    return window + library + cli


def run_suite(suite: Suite, build: Path) -> tuple[Counter[str], str]:
    """Returns the counts, and what there is to say."""
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="stippel-suite-") as scratch, \
            tempfile.TemporaryFile("w+", errors="replace") as log:
        environment = {**os.environ, "STIPPEL_BUILD": str(build), "XDG_CACHE_HOME": scratch}
        # The window loads at low priority, and the other suites would starve it.
        command = suite.command if suite.name.startswith("window") else ["nice", "-n", "12", *suite.command]
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log,
                                   stderr=log)
        try:
            process.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)  # lets it stop the servers that it has started
            process.wait()
        log.seek(0)
        output = log.read()
    counts = suite.count(output)
    if process.returncode != 0:  # a crash or a leak belongs to no case
        counts["failed"] = max(counts["failed"], 1)
    line = f"{suite.name:32} {describe(counts)}  ({time.monotonic() - start:.1f} s)"
    return counts, f"{output}\n{line}" if counts["failed"] else line


def describe(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder built with -Dtests=true")
    parser.add_argument("words", nargs="*", help="run only the suites whose names hold one of these")
    parser.add_argument("-k", dest="pattern", help="run only the cases whose names hold this")
    arguments = parser.parse_intermixed_args()
    build = arguments.build.resolve()
    suites = [suite for suite in find_suites(build, arguments.pattern)
              if not arguments.words or any(word in suite.name for word in arguments.words)]
    total: Counter[str] = Counter()
    # The window's suites mostly wait, hence more suites than cores.
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 2)
    try:
        for done in as_completed([pool.submit(run_suite, suite, build) for suite in suites]):
            counts, report = done.result()
            total += counts
            print(report, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    print(describe(total))
    return 1 if total["failed"] or not total else 0


if __name__ == "__main__":
    sys.exit(main())
