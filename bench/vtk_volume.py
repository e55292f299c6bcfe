"""Runs the peer's own script on a volume with another look, or makes inputs. It runs under the peers' Python.

usage: vtk_volume.py PEERS plain|clear|mip VOLUME FRAMES [OUT.png] | PEERS widen VOLUME FACTOR OUT.nii
"""
import importlib
import sys
from typing import Any

sys.path.insert(0, sys.argv[1])
sys.dont_write_bytecode = True
peer, vtk = importlib.import_module("vtk_view"), importlib.import_module("vtk")


def load(path: str) -> Any:
    mapper = vtk.vtkFixedPointVolumeRayCastMapper()
    volume = peer.load_volume(path, mapper)
    if sys.argv[2] != "plain":
        low, high = mapper.GetInput().GetScalarRange()
        opacity = volume.GetProperty().GetScalarOpacity()
        opacity.RemoveAllPoints()
        opacity.AddPoint(low, 0)
        opacity.AddPoint(high, 0.01 if sys.argv[2] == "clear" else 1)
    if sys.argv[2] == "mip":
        mapper.SetBlendModeToMaximumIntensity()
        volume.GetProperty().ShadeOff()
    return volume


def widen(path: str, factor: float, output: str) -> None:
    """16 bits, with values 16 times as high, and sides longer by `factor`."""
    reader = vtk.vtkNIFTIImageReader(file_name=path)
    wide = vtk.vtkImageShiftScale(input_connection=reader.GetOutputPort(), scale=16)
    wide.SetOutputScalarTypeToShort()
    resized = vtk.vtkImageResample(input_connection=wide.GetOutputPort(), magnification_factors=[factor] * 3)
    vtk.vtkNIFTIImageWriter(input_connection=resized.GetOutputPort(), file_name=output).Write()


if sys.argv[2] == "widen":
    widen(sys.argv[3], float(sys.argv[4]), sys.argv[5])
else:
    peer.LOADERS["volume"] = load
    peer.main("volume", sys.argv[3], int(sys.argv[4]), sys.argv[5] if len(sys.argv) > 5 else None)
