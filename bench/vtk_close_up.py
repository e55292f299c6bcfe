"""Times VTK from a given camera, as the peer's own script cannot. It runs under the peers' Python.

usage: vtk_close_up.py make-box OUT.obj | time MESH EX,EY,EZ,TX,TY,TZ FRAMES
"""
import importlib
import json
import sys
import time
from pathlib import Path

vtk = importlib.import_module("vtk")
TEXTURE_SIDE = 2048


def make_box(path: Path) -> None:
    """A unit cube of twelve triangles, with one picture on each face."""
    picture = vtk.vtkImageMandelbrotSource(whole_extent=(0, TEXTURE_SIDE - 1, 0, TEXTURE_SIDE - 1, 0, 0))
    colors = vtk.vtkImageMapToColors(lookup_table=vtk.vtkLookupTable(range=(0, 30)))
    colors.SetOutputFormatToRGB()
    colors.SetInputConnection(picture.GetOutputPort())
    vtk.vtkPNGWriter(file_name=str(path.with_suffix(".png")), input_connection=colors.GetOutputPort()).Write()
    path.with_suffix(".mtl").write_text(f"newmtl box\nmap_Kd {path.stem}.png\n")
    vertices = [f"v {x} {y} {z}" for z in (-0.5, 0.5) for y in (-0.5, 0.5) for x in (-0.5, 0.5)]
    faces = ["f " + " ".join(f"{vertex}/{corner}" for corner, vertex in enumerate(face, 1))
             for face in ("1265", "2486", "4378", "3157", "5687", "3421")]
    path.write_text("\n".join([f"mtllib {path.stem}.mtl", "usemtl box", *vertices, "vt 0 0", "vt 1 0",
                               "vt 1 1",
                               "vt 0 1", *faces, ""]))


def time_frames(path: Path, camera: list[float], frames: int) -> None:
    reader = (vtk.vtkOBJReader if path.suffix == ".obj" else vtk.vtkPLYReader)(file_name=str(path))
    actor = vtk.vtkActor(mapper=vtk.vtkPolyDataMapper(input_connection=reader.GetOutputPort()))
    if path.suffix == ".obj":
        picture = vtk.vtkPNGReader(file_name=str(path.with_suffix(".png")))
        actor.SetTexture(vtk.vtkTexture(input_connection=picture.GetOutputPort(), interpolate=True,
                                        mipmap=True))
    eye = vtk.vtkCamera(position=camera[:3], focal_point=camera[3:], view_up=(0, 0, 1))
    renderer = vtk.vtkRenderer(active_camera=eye)
    renderer.AddViewProp(actor)
    window = vtk.vtkEGLRenderWindow(size=(1920, 1080), multi_samples=0, off_screen_rendering=True)
    window.AddRenderer(renderer)
    times = []
    for _ in range(frames + 1):
        start = time.perf_counter()
        renderer.ResetCameraClippingRange()
        window.Render()
        window.WaitForCompletion()
        times.append(time.perf_counter() - start)
        eye.Azimuth(360 / frames)
    print(json.dumps({"frame_ms": 1000 * sum(times[1:]) / frames}))


if __name__ == "__main__":
    if sys.argv[1] == "make-box":
        make_box(Path(sys.argv[2]))
    else:
        time_frames(Path(sys.argv[2]), [float(text) for text in sys.argv[3].split(",")], int(sys.argv[4]))
