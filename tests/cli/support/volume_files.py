"""Volume files, written from their standards. Voxels are arrays indexed [frame, ][z, y, x][, channel]."""
import struct
import zlib

import numpy as np

from .case import FAILED, Case

PATIENT = "Zaphod^Beeblebrox"
PRIVATE = PATIENT, "ID4711X", "19520311", "glioma"
NIFTI_TYPES = {"u1": 2, "i2": 4, "i4": 8, "f4": 16, "f8": 64, "i1": 256, "u2": 512, "u4": 768, "i8": 1024,
               "u8": 1280}
# The offset and type of each field, in NIfTI-1 and in NIfTI-2.
NIFTI_FIELDS = {
    "dim": (40, "8h", 16, "8q"), "intent_code": (68, "h", 504, "i"), "datatype": (70, "h", 12, "h"),
    "pixdim": (76, "8f", 104, "8d"), "vox_offset": (108, "f", 168, "q"), "scl": (112, "2f", 176, "2d"),
    "units": (123, "B", 500, "i"), "cal": (124, "2f", 192, "2d"), "descrip": (148, "80s", 240, "80s"),
    "qform_code": (252, "h", 344, "i"), "sform_code": (254, "h", 348, "i"),
    "quatern": (256, "6f", 352, "6d"), "srow": (280, "12f", 400, "12d"), "magic": (344, "4s", 4, "4s"),
}
IMPLICIT, EXPLICIT, DEFLATED, BIG_ENDIAN, RLE, LOSSLESS_JPEG = (
    "1.2.840.10008.1.2" + ending for ending in ("", ".1", ".1.99", ".2", ".5", ".4.70"))
TAGS = {
    "uid": (0x00080018, "UI"), "date": (0x00080020, "DA"), "modality": (0x00080060, "CS"),
    "description": (0x0008103E, "LO"), "name": (0x00100010, "PN"), "id": (0x00100020, "LO"),
    "series": (0x0020000E, "UI"), "instance": (0x00200013, "IS"), "position": (0x00200032, "DS"),
    "orientation": (0x00200037, "DS"), "plane_position": (0x00209113, "SQ"),
    "plane_orientation": (0x00209116, "SQ"), "samples": (0x00280002, "US"), "photometric": (0x00280004, "CS"),
    "planar": (0x00280006, "US"), "images": (0x00280008, "IS"), "rows": (0x00280010, "US"),
    "columns": (0x00280011, "US"), "spacing": (0x00280030, "DS"), "bits": (0x00280100, "US"),
    "stored": (0x00280101, "US"), "signed": (0x00280103, "US"), "centre": (0x00281050, "DS"),
    "width": (0x00281051, "DS"), "intercept": (0x00281052, "DS"), "slope": (0x00281053, "DS"),
    "measures": (0x00289110, "SQ"), "rescale": (0x00289145, "SQ"), "icon": (0x00880200, "SQ"),
    "shared": (0x52009229, "SQ"), "per_frame": (0x52009230, "SQ"), "syntax": (0x00020010, "UI"),
}
UNDEFINED = 0xFFFFFFFF


def voxels(dtype="i2", shape=(4, 5, 6)):
    return np.random.default_rng(1).integers(0, 120, shape).astype(dtype)


def stored(array, order="<"):
    return array.astype(array.dtype.newbyteorder(order)).tobytes()


def nifti_header(array, version=1, order="<", **fields):
    size = 348 if version == 1 else 540
    fields = {"dim": [array.ndim, *array.shape[::-1], *[1] * (7 - array.ndim)], "pixdim": [1] * 8,
              "datatype": NIFTI_TYPES[array.dtype.str[1:]], "vox_offset": size + 4,
              "magic": b"n+%d" % version, "descrip": " ".join(PRIVATE).encode(), **fields}
    header = bytearray(struct.pack(order + "i", size).ljust(size + 4, b"\0"))
    for name, value in fields.items():
        offset, layout = NIFTI_FIELDS[name][2 * version - 2:2 * version]
        struct.pack_into(order + layout, header, offset, *(np.ravel(value) if np.ndim(value) else [value]))
    return bytes(header)


def nifti(array, version=1, order="<", **fields):
    return nifti_header(array, version, order, **fields) + stored(array, order)


def parse_nifti(content):
    """The fields of a little-endian file, with its "voxels"."""
    column = 0 if content[:4] == struct.pack("<i", 348) else 2
    fields = {name: np.squeeze(struct.unpack_from("<" + place[column + 1], content, place[column]))
              for name, place in NIFTI_FIELDS.items()}
    dtype = {code: name for name, code in NIFTI_TYPES.items()}.get(int(fields["datatype"]))
    shape = [*fields["dim"][fields["dim"][0]:0:-1], *([] if dtype else [-1])]
    fields["voxels"] = np.frombuffer(content, dtype or "u1", offset=int(fields["vox_offset"])).reshape(shape)
    return fields


def nrrd(data=b"", **fields):
    fields = {"type": "short", "dimension": 3, "sizes": "6 5 4", "endian": "little", "encoding": "raw",
              **fields}
    lines = "".join(f"{key.replace('_', ' ')}: {value}\n" for key, value in fields.items() if value)
    return f"NRRD0005\n# {PATIENT}\ncontent: glioma\nsizes:={PATIENT}\n{lines}\n".encode() + data


def metaimage(data=b"", file="LOCAL", **fields):
    fields = {"NDims": 3, "DimSize": "6 5 4", "ElementType": "MET_SHORT", "Name": PATIENT, **fields,
              "ElementDataFile": file}
    return "".join(f"{key} = {value}\n" for key, value in fields.items()).encode() + data


def element(tag, vr, value, syntax, length=None):
    order = ">" if syntax == BIG_ENDIAN else "<"
    value += (b"\0" if vr in ("UI", "OB", "OW", None) else b" ") * (len(value) % 2)
    head, length = struct.pack(order + "HH", tag >> 16, tag & 0xFFFF), length or len(value)
    if syntax == IMPLICIT or not vr:
        return head + struct.pack(order + "I", length) + value
    return head + vr.encode() + struct.pack(order + ("xxI" if vr in ("SQ", "OB", "OW") else "H"),
                                            length) + value


def sequence(tag, vr, items, syntax):
    content = b"".join(element(0xFFFEE000, None, item, syntax) for item in items)
    return element(tag, vr, content + element(0xFFFEE0DD, None, b"", syntax), syntax, UNDEFINED)


def data_set(values, syntax):
    parts = []
    for name in sorted((name for name in values if values[name] is not None), key=TAGS.get):
        (tag, vr), value = TAGS[name], values[name]
        if vr == "SQ":
            parts.append(sequence(tag, vr, [data_set(item, syntax) for item in value], syntax))
        elif vr == "US":
            parts.append(element(tag, vr, value.to_bytes(2, "big" if syntax == BIG_ENDIAN else "little"),
                                 syntax))
        else:
            parts.append(element(tag, vr, "\\".join(map(str, np.ravel(value))).encode(), syntax))
    return b"".join(parts)


def run_length_coded(image):
    """Literal runs of one row each, in a segment for each byte of a pixel."""
    planes = np.frombuffer(stored(image, ">"), "u1").reshape(*image.shape[:2], -1).transpose(2, 0, 1)
    segments = [b"".join(bytes([len(row) - 1]) + row.tobytes() for row in plane) for plane in planes]
    size = len(segments[0]) + len(segments[0]) % 2
    head = struct.pack(f"<{len(segments) + 1}I", len(segments), *range(64, 64 + size * len(segments), size))
    return head.ljust(64, b"\0") + b"".join(segment.ljust(size, b"\0") for segment in segments)


def lossless_jpeg(image):
    """16 bits, each predicted from the left, with five-bit codes for the lengths of differences."""
    image = image.astype(int)
    predicted = np.column_stack([[1 << 15, *image[:-1, 0]], image[:, :-1]])
    bits = ""
    for difference in map(int, ((image - predicted + 32767) % 65536 - 32767).flat):
        length = abs(difference).bit_length()
        bits += f"{length:05b}" + (f"{(difference - (difference < 0)) % (1 << length):0{length}b}"
                                   if 0 < length < 16 else "")
    bits += "1" * (-len(bits) % 8)
    return (b"\xff\xd8\xff\xc3" + struct.pack(">HBHHBBBB", 11, 16, *image.shape, 1, 1, 0x11, 0) +
            b"\xff\xc4\0\x24\0" + bytes([0, 0, 0, 0, 17, *[0] * 11, *range(17)]) +
            b"\xff\xda\0\x08\x01\x01\0\x01\0\0" +
            int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0") + b"\xff\xd9")


def dicom(array, syntax=EXPLICIT, fragments=None, **values):
    """A CT file with the images of `array`."""
    colors = array.ndim == 4
    values = {"modality": "CT", "name": PATIENT, "id": PRIVATE[1], "date": PRIVATE[2], "series": "1.2.3",
              "description": PRIVATE[3], "position": [0, 0, 0], "orientation": [1, 0, 0, 0, 1, 0],
              "spacing": [0.5, 0.25], "samples": 3 if colors else 1, "images": len(array),
              "photometric": "RGB" if colors else "MONOCHROME2", "rows": array.shape[1],
              "columns": array.shape[2], "bits": 8 * array.itemsize, "signed": int(array.dtype.kind == "i"),
              "icon": [{"rows": 1, "columns": 1, "spacing": [9, 9]}], **values}
    if syntax in (RLE, LOSSLESS_JPEG) and not fragments:
        fragments = map(run_length_coded if syntax == RLE else lossless_jpeg, array)
    array = np.moveaxis(array, 3, 1) if values.get("planar") else array
    body = data_set(values, syntax) + (
        sequence(0x7FE00010, "OB", [b"", *fragments], syntax) if fragments else
        element(0x7FE00010, "OB" if array.itemsize == 1 else "OW",
                stored(array, ">" if syntax == BIG_ENDIAN else "<"), syntax))
    return (bytes(128) + b"DICM" + data_set({"syntax": syntax}, EXPLICIT) +
            (zlib.compress(body, wbits=-15) if syntax == DEFLATED else body))


class VolumeCase(Case):
    def converted(self, *arguments):
        self.stippel("convert", *arguments, "-o", "converted.nii")
        return parse_nifti((self.folder / "converted.nii").read_bytes())

    def assert_volume(self, name, expected, affine=None, options=()):
        """Returns the fields of the volume as NIfTI."""
        fields = self.converted(name, *options)
        self.assertEqual(fields["voxels"].dtype, expected.dtype)
        np.testing.assert_array_equal(fields["voxels"], expected)
        if affine is not None:
            np.testing.assert_allclose(fields["srow"].reshape(3, 4), affine, atol=1e-5)
        return fields

    def assert_refused(self, name, cause, *options):
        message = self.stippel("info", name, *options, status=FAILED).stderr
        self.assertIn(name, message)
        self.assertRegex(message, cause)
        self.assertEqual(len(message.splitlines()), 1, message)
        self.assert_anonymous(message.encode())

    def assert_anonymous(self, content):
        for detail in PRIVATE:
            self.assertNotIn(detail.encode(), content)
