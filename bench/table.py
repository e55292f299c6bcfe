"""Results, and how they are printed."""
import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import median

COLUMNS = ["Row", "Input", "stippel", "Peer", "Ratio", "Target", "Met", "Notes"]


@dataclass(frozen=True)
class Result:
    """Less is better. With a peer, `target` is how many times less; without one, it is the most allowed."""
    input: str
    unit: str
    ours: list[float]
    target: float
    peer: str = ""
    theirs: list[float] | None = None
    notes: str = ""


def figure(values: list[float], unit: str) -> str:
    value = median(values)
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def cells(*texts: str) -> str:
    return f"| {' | '.join(texts)} |"


def heading(runs: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"
    return f"On {machine}; runs for each median: {runs}.\n\n{cells(*COLUMNS)}\n{'|---' * len(COLUMNS)}|"


def line(row: str, result: Result) -> str:
    if result.theirs:
        ratio = median(result.theirs) / median(result.ours)
        met = ratio >= result.target
        peer = f"{result.peer}: {figure(result.theirs, result.unit)}"
        comparison = peer, f"{ratio:.2f}x", f"{result.target:g}x"
    else:
        met = median(result.ours) <= result.target
        comparison = "", "", figure([result.target], result.unit)
    return cells(row, result.input, figure(result.ours, result.unit), *comparison, "yes" if met else "**no**",
                 result.notes)


def remark(row: str, text: str) -> str:
    return cells(row, *[""] * (len(COLUMNS) - 2), text)
