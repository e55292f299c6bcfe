"""Measures stippel beside its peers, and prints a Markdown table. Run it as: /usr/bin/python3 bench ...

Frames are 1920x1080. Stippel and the peer take turns, and each figure is the median of the runs.
"""
import argparse
import sys
import tempfile
from pathlib import Path

import algorithm_rows  # noqa: F401
import ground_rows  # noqa: F401
import large_rows  # noqa: F401 (it adds its rows)
import mesh_rows  # noqa: F401
import table
import trace_rows  # noqa: F401
import volume_rows  # noqa: F401
from rows import ROWS
from workbench import Skipped, Workbench


def parse_arguments() -> argparse.Namespace:
    rows = "\n".join(f"  {name:15}{row.__doc__}" for name, row in ROWS.items())
    parser = argparse.ArgumentParser(prog="bench", description=__doc__, epilog=f"rows:\n{rows}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path, help="the folder of the peers' sources, beside corpus/")
    parser.add_argument("data", type=Path, help="the folder of the inputs; missing ones are made there")
    parser.add_argument("rows", nargs="*", help="the rows to measure (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="of each measurement (default: 3)")
    parser.add_argument("--inputs", default="town20,fields20", help="with commas (default: %(default)s)")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--tools", type=Path, help="the built peers (default: what PEERS/install prints)")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; there are: {', '.join(ROWS)}")
    if arguments.runs < 1:
        parser.error("--runs takes 1 or more")
    if not (arguments.build / "stippel").exists():
        parser.error(f"there is no stippel in {arguments.build}; scripts/run builds it")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    status = 0
    with tempfile.TemporaryDirectory(prefix="stippel-bench-") as scratch:
        bench = Workbench(arguments.build.resolve(), arguments.peers.resolve(), arguments.tools,
                          arguments.data.resolve(), Path(scratch), arguments.runs,
                          arguments.inputs.split(","))
        print(table.heading(bench.runs), flush=True)
        for name in arguments.rows or ROWS:
            try:
                for result in ROWS[name](bench):
                    print(table.line(name, result), flush=True)
            except Skipped as reason:
                print(table.remark(name, f"skipped: {reason}"), flush=True)
            except (OSError, RuntimeError) as error:
                print(error, file=sys.stderr)
                print(table.remark(name, "failed"), flush=True)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
