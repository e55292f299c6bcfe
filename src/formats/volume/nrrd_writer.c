#include "formats/volume/writing.h"

static void append_column(GString *text, const affine *map, int column) {
    for (int row = 0; row < 3; row++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "%s%s", row == 0 ? " (" : ",",
                               g_ascii_dtostr(number, sizeof number, map->rows[row][column] + 0.0));
    }
    g_string_append_c(text, ')');
}

GString *nrrd_make_header(const stp_volume *volume, value_type type) {
    static const char *const TYPES[TYPE_COUNT] = {"uint8", "int8",   "uint16", "int16", "uint32",
                                                  "int32", "uint64", "int64",  "float", "double"};
    const voxel_grid *grid = &volume->grid;
    const bool colors = grid->channels > 1, moving = grid->frames > 1;
    GString *text = g_string_new("NRRD0004\n");
    g_string_append_printf(text, "type: %s\ndimension: %d\n%s\nsizes:", TYPES[type], 3 + colors + moving,
                           volume->anatomical ? "space: right-anterior-superior" : "space dimension: 3");
    const int sizes[] = {grid->channels, grid->dims[0], grid->dims[1], grid->dims[2], grid->frames};
    for (int i = !colors; i < 4 + moving; i++)
        g_string_append_printf(text, " %d", sizes[i]);
    g_string_append_printf(text, "\nkinds:%s domain domain domain%s\nspace directions:%s",
                           !colors               ? ""
                           : grid->channels == 3 ? " RGB-color"
                                                 : " RGBA-color",
                           moving ? " list" : "", colors ? " none" : "");
    for (int axis = 0; axis < 3; axis++)
        append_column(text, &volume->to_world, axis);
    g_string_append_printf(text, "%s\nspace origin:", moving ? " none" : "");
    append_column(text, &volume->to_world, 3);
    if (volume->has_millimetres)
        g_string_append(text, "\nspace units: \"mm\" \"mm\" \"mm\"");
    if (volume->unit[0])
        g_string_append_printf(text, "\nsample units: %s", volume->unit);
    return g_string_append(text, "\nendian: little\nencoding: raw\n\n");
}
