"""The programs and the inputs that rows work with."""
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from process import Run, run

# An input such as town20.laz is that many millions of points, in copies of a real scan.
TOWN = "ahn3_ahn3_cropped_1.laz"
SEEDS = {"town": TOWN, "mixed": TOWN, "fields": "pdal_las_with_several_extra_byte_bloc.laz"}
# One such as bunny4.ply is a scanned mesh, subdivided to at least that many millions of triangles.
MESH_SEEDS = {"bunny": "bunny.ply", "horse": "horse_be.ply"}


class Skipped(Exception):
    """This machine cannot measure the row."""


@dataclass
class Workbench:
    build: Path
    peers: Path
    given_tools: Path | None
    data: Path
    scratch: Path
    runs: int
    inputs: list[str]

    @cached_property
    def tools(self) -> Path:
        return self.given_tools or Path(run(self.peers / "install").output.splitlines()[-1])

    @contextmanager
    def empty_cache(self) -> Iterator[dict[str, str]]:
        """An environment in which stippel meets its input for the first time, as the peers always do."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            yield {"XDG_CACHE_HOME": folder}

    def stippel(self, *arguments: object) -> Run:
        with self.empty_cache() as environment:
            return run(self.build / "stippel", *arguments, environment=environment)

    def peer_script(self, name: str, *arguments: object) -> Run:
        return run(self.tools / "env/bin/python", self.peers / name, *arguments)

    def corpus(self, name: str) -> Path:
        return self.peers.parent / "corpus/points" / name

    def input(self, name: str) -> Path:
        """Makes it if need be, and reads it once, so that neither side waits for the disk."""
        path = self.data / name
        if not path.exists():
            self.make_input(path)
        with open(path, "rb", buffering=0) as file:
            while file.read(1 << 20):
                pass
        return path

    def make_input(self, path: Path) -> None:
        parts = re.fullmatch(rf"({'|'.join([*SEEDS, *MESH_SEEDS])})(\d+)", path.stem)
        if not parts:
            raise RuntimeError(f"{path} does not exist, and only {', '.join(SEEDS)} and a number can be made")
        print(f"Making {path}", file=sys.stderr)
        self.data.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_stem(f"{path.stem}-unfinished")
        if parts[1] in MESH_SEEDS:
            seed = self.peers.parent / "corpus/meshes/large" / MESH_SEEDS[parts[1]]
            self.peer_script("make_inputs.py", "mesh", seed, f"{parts[2]}e6", unfinished)
        else:
            self.peer_script("make_inputs.py", "tile", self.corpus(SEEDS[parts[1]]), f"{parts[2]}e6",
                             unfinished, *(["--shuffle"] if parts[1] == "mixed" else []))
        unfinished.rename(path)

    def take_turns(self, peer: Callable[[], Run], ours: Callable[[Run], Run]) -> tuple[list[Run], list[Run]]:
        """Returns the peer's runs and stippel's. `ours` is given the peer's run, which holds its camera."""
        peer_runs, our_runs = [], []
        for _ in range(self.runs):
            peer_runs.append(peer())
            our_runs.append(ours(peer_runs[-1]))
        return peer_runs, our_runs
