// Reads MetaImage as ITK does, which takes its coordinates as LPS.
#include "formats/volume/text_header.h"

#include <string.h>

static const char *const TYPE_NAMES[TYPE_COUNT] = {
    [TYPE_U8] = "MET_UCHAR|MET_UCHAR_ARRAY",
    [TYPE_I8] = "MET_CHAR|MET_CHAR_ARRAY",
    [TYPE_U16] = "MET_USHORT|MET_USHORT_ARRAY",
    [TYPE_I16] = "MET_SHORT|MET_SHORT_ARRAY",
    [TYPE_U32] = "MET_UINT|MET_ULONG|MET_UINT_ARRAY",
    [TYPE_I32] = "MET_INT|MET_LONG|MET_INT_ARRAY",
    [TYPE_U64] = "MET_ULONG_LONG",
    [TYPE_I64] = "MET_LONG_LONG",
    [TYPE_F32] = "MET_FLOAT|MET_FLOAT_ARRAY",
    [TYPE_F64] = "MET_DOUBLE|MET_DOUBLE_ARRAY",
};

static const char DIRECTIONS[] = "TransformMatrix|Rotation|Orientation", YES[] = "true|t|1";

bool begins_metaimage(const char *start) {
    return g_str_has_prefix(start, "ObjectType = Image") || g_str_has_prefix(start, "NDims = ");
}

static bool take_geometry(const text_header *header, size_t count) {
    double spacing[MOST_HEADER_AXES] = {1, 1, 1}, origin[MOST_HEADER_AXES] = {0},
           directions[MOST_HEADER_AXES * MOST_HEADER_AXES] = {0};
    for (size_t axis = 0; axis < count; axis++)
        directions[axis * count + axis] = 1;
    if (!header_numbers(header, "ElementSpacing|ElementSize", count, spacing) ||
        !header_numbers(header, "Offset|Position|Origin", count, origin) ||
        !header_numbers(header, DIRECTIONS, count * count, directions))
        return false;
    stp_volume *volume = header->state->volume;
    const double stated_unit = millimetres_in(header_text(header, "DistanceUnits")),
                 unit = stated_unit > 0 ? stated_unit : 1;
    for (size_t row = 0; row < MIN(count, 3); row++) {
        for (size_t axis = 0; axis < MIN(count, 3); axis++)
            volume->to_world.rows[row][axis] = directions[axis * count + row] * spacing[axis] * unit;
        volume->to_world.rows[row][3] = origin[row] * unit;
    }
    lps_to_ras(&volume->to_world);
    volume->anatomical = header_text(header, DIRECTIONS) != NULL;
    volume->has_millimetres = header_text(header, "ElementSpacing|ElementSize") != NULL;
    return true;
}

bool read_metaimage(volume_reading *state) {
    g_auto(text_header) header = {0};
    stored_voxels stored = {0};
    int64_t sizes[MOST_HEADER_AXES] = {1, 1, 1}, channels = 1, skipped = 0;
    size_t count = 0;
    if (!header_read(&header, state, HEADER_METAIMAGE) ||
        !header_sizes(&header, "NDims", "DimSize", &count, sizes) ||
        !header_type(&header, "ElementType", TYPE_NAMES, &stored.type) ||
        !header_integers(&header, "ElementNumberOfChannels", 1, 1, &channels) ||
        !header_integers(&header, "HeaderSize", 1, SKIP_TO_LAST_BYTES, &skipped) ||
        !take_geometry(&header, count))
        return false;
    double frames = 1;
    for (size_t axis = 3; axis < count; axis++)
        frames *= (double)sizes[axis];
    for (int axis = 0; axis < 3; axis++)
        stored.dims[axis] = (uint64_t)sizes[axis];
    stored.frames = (uint64_t)fmin(frames, 0x1p62);
    stored.components = (uint64_t)channels;
    stored.colors = stored.type == TYPE_U8 && (channels == 3 || channels == 4);
    stored.big_endian = is_one_of(header_text(&header, "BinaryDataByteOrderMSB|ElementByteOrderMSB"), YES);
    stored.packing = is_one_of(header_text(&header, "CompressedData"), YES) ? ENCODING_ZLIB : ENCODING_NONE;
    stored.notation =
        is_one_of(header_text(&header, "BinaryData"), "false|f|0") ? SAMPLES_DECIMAL : SAMPLES_BINARY;
    const char *data_files = header_text(&header, "ElementDataFile");
    if (!data_files)
        return REFUSE(state, "its header has no \"ElementDataFile\"");
    const bool local = is_one_of(data_files, "local");
    if (skipped > 0) // from the start of the file, even of this one
        stored.position = (uint64_t)skipped - (local ? MIN(header.end, (uint64_t)skipped) : 0);
    else if (stored.packing == ENCODING_NONE && stored.notation == SAMPLES_BINARY)
        stored.skipped_bytes = skipped;
    g_strlcpy(state->volume->format, "MetaImage", sizeof state->volume->format);
    return header_read_voxels(&header, local ? NULL : data_files, &stored);
}
