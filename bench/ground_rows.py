"""Ground and thinning, beside PDAL."""
from collections.abc import Iterator
from pathlib import Path

from process import Run, run
from rows import compare_peaks, row, seconds
from table import Result
from workbench import Workbench

# The defaults were chosen on the first list alone.
TUNED_ON = ["ahn3_ahn3_cropped_2", "ign_St_Barth_RGAF09_UTM20N_IGN_1988_SB_subset_100m",
            "ign_test_data_77050_627755_LA93_IGN69", "ign_test_semis_2023_0292_6833_LA93_IGN69",
            "lasr_bcts_1", "lidr_MixedConifer", "pdal_autzen_trim"]
HELD_OUT = ["ahn3_ahn3_cropped_1", "ign_test_data_77055_627760_LA93_IGN69",
            "ign_test_data_77060_627755_LA93_IGN69", "ign_test_data_77060_627760_LA93_IGN69", "lasr_bcts_2",
            "laszip4j_500m_5460_59370_IM2023_subset", "pdal_las_with_several_extra_byte_bloc"]
METRES_PER_UNIT = {"pdal_autzen_trim": 0.3048}
SMRF_LENGTHS_M = {"cell": 1, "window": 18, "threshold": 0.5, "scalar": 1.25}
# PDAL's raster spans all points, and one stray makes this survey 185 km wide.
WITHOUT_STRAYS = {"laszip4j_500m_5460_59370_IM2023_subset": "x < 547000 && y > 5937000 && z < 1000"}


def pdal_translate(bench: Workbench, *arguments: object) -> Run:
    return run(bench.tools / "env/bin/pdal", "translate", *arguments,
               environment={"PROJ_DATA": str(bench.tools / "env/share/proj")})


def timed_beside_pdal(bench: Workbench, target: float, ours: list[str], theirs: list[str]) -> Result:
    scan, out = bench.input("town5.laz"), bench.scratch / "a.laz"
    their_runs, our_runs = bench.take_turns(lambda: pdal_translate(bench, scan, out, *theirs),
                                            lambda _: bench.stippel("run", *ours, scan, "-o", out))
    return Result("town5", "s", seconds(our_runs), target, "PDAL", seconds(their_runs),
                  compare_peaks(our_runs, their_runs))


@row
def thin(bench: Workbench) -> Iterator[Result]:
    """run thin --cell 1 from LAZ to LAZ, against PDAL's voxeldownsize"""
    yield timed_beside_pdal(bench, 2, ["thin", "--cell", "1"],
                            ["voxeldownsize", "--filters.voxeldownsize.cell=1"])


@row
def ground(bench: Workbench) -> Iterator[Result]:
    """run ground from LAZ to LAZ, against PDAL's SMRF"""
    yield timed_beside_pdal(bench, 3, ["ground"], ["smrf"])


@row
def ground_classes(bench: Workbench) -> Iterator[Result]:
    """the points on which run ground differs from the supplier's hidden class 2, against PDAL's SMRF"""
    script = bench.tools / "env/bin/python", Path(__file__).with_name("ground_classes.py")
    hidden, out = bench.scratch / "hidden.las", bench.scratch / "a.las"
    for name in TUNED_ON + HELD_OUT:
        survey = bench.corpus(f"{name}.laz")
        if name in WITHOUT_STRAYS:
            whole, survey = survey, bench.scratch / "near.las"
            bench.stippel("convert", whole, "--where", WITHOUT_STRAYS[name], "-o", survey)
        run(*script, "hide", survey, hidden)
        bench.stippel("run", "ground", hidden, "-o", out)
        ours = run(*script, "judge", survey, out).report
        unit = METRES_PER_UNIT.get(name, 1)
        pdal_translate(bench, hidden, out, "smrf",
                       *(f"--filters.smrf.{key}={metres / unit}" for key, metres in SMRF_LENGTHS_M.items()))
        theirs = run(*script, "judge", survey, out).report
        yield Result(name, "%", [ours["differ"]], 1, "PDAL", [theirs["differ"]],
                     f"{'held out' if name in HELD_OUT else 'tuned on'}; misses {ours['missed']:.2f}% of the "
                     f"supplier's ground against {theirs['missed']:.2f}%")
