// Reads NRRD, as https://teem.sourceforge.net/nrrd/format.html defines it.
#include "formats/volume/text_header.h"

#include <string.h>

static const char *const TYPE_NAMES[TYPE_COUNT] = {
    [TYPE_U8] = "uchar|unsigned char|uint8|uint8_t",
    [TYPE_I8] = "signed char|int8|int8_t",
    [TYPE_U16] = "ushort|unsigned short|unsigned short int|uint16|uint16_t",
    [TYPE_I16] = "short|short int|signed short|signed short int|int16|int16_t",
    [TYPE_U32] = "uint|unsigned int|uint32|uint32_t",
    [TYPE_I32] = "int|signed int|int32|int32_t",
    [TYPE_U64] = "ulonglong|unsigned long long|unsigned long long int|uint64|uint64_t",
    [TYPE_I64] = "longlong|long long int|signed long long|signed long long int|int64|int64_t",
    [TYPE_F32] = "float",
    [TYPE_F64] = "double",
};

typedef struct {
    uint64_t size;
    bool spatial, colors;
    double step[3], start; // `step` is zero where the header gives no direction
    double spacing, unit;
} nrrd_axis;

typedef struct {
    nrrd_axis axes[MOST_HEADER_AXES];
    size_t count;
} nrrd_axes;

bool begins_nrrd(const char *start) {
    return g_str_has_prefix(start, "NRRD00");
}

static const char *word_at(char **words, size_t index) {
    return words && index < g_strv_length(words) ? words[index] : NULL;
}

// A space has two to four coordinates, of which the fourth is time.
static bool parse_vector(const char *text, double out[3]) {
    for (size_t count = 2; text && count <= 4; count++) {
        double all[4] = {0};
        if (parse_number_list(text, count, all)) {
            memcpy(out, all, 3 * sizeof *out);
            return true;
        }
    }
    return false;
}

static bool take_axes(const text_header *header, nrrd_axes *all) {
    int64_t sizes[MOST_HEADER_AXES];
    double spacings[MOST_HEADER_AXES] = {0}, starts[MOST_HEADER_AXES] = {0};
    if (!header_sizes(header, "dimension", "sizes", &all->count, sizes) ||
        !header_numbers(header, "spacings", all->count, spacings) ||
        !header_numbers(header, "axis mins", all->count, starts))
        return false;
    g_auto(GStrv) directions = header_words(header, "space directions");
    g_auto(GStrv) kinds = header_words(header, "kinds");
    g_auto(GStrv) units = header_words(header, "units");
    for (size_t i = 0; i < all->count; i++) {
        const char *direction = word_at(directions, i), *kind = word_at(kinds, i);
        nrrd_axis *axis = &all->axes[i];
        *axis = (nrrd_axis){(uint64_t)sizes[i], .start = isfinite(starts[i]) ? starts[i] : 0,
                            .spacing = isnormal(spacings[i]) ? spacings[i] : 1,
                            .unit = millimetres_in(word_at(units, i))};
        if (directions && (word_at(directions, all->count) ||
                           !(is_one_of(direction, "none") || parse_vector(direction, axis->step))))
            return REFUSE(header->state, "\"space directions\" in its header must be %zu vectors or \"none\"",
                          all->count);
        const bool unlabelled = !kind || is_one_of(kind, "???|none"), few = sizes[i] == 3 || sizes[i] == 4,
                   surplus = unlabelled && all->count > 3 &&
                             (isnan(spacings[i]) || (i == 0 && few && !spacings[i]));
        axis->spatial = directions ? vector_length(axis->step) > 0
                                   : !surplus && (unlabelled || is_one_of(kind, "domain|space"));
        axis->colors = few && (is_one_of(kind, "RGB-color|RGBA-color|3-color|4-color") ||
                               (i == 0 && (unlabelled || is_one_of(kind, "vector"))));
    }
    return true;
}

// The first axis that is not spatial may lie anywhere. Any others must follow the spatial ones.
static bool arrange_axes(volume_reading *state, const nrrd_axes *all, stored_voxels *stored,
                         const nrrd_axis *spatial[3]) {
    int found = 0;
    double frames = 1;
    for (const nrrd_axis *axis = all->axes; axis < all->axes + all->count; axis++) {
        if (axis->spatial && found < 3) {
            if (frames > 1)
                return REFUSE(state, "it has several other axes among its spatial ones, which is not read");
            stored->dims[found] = axis->size;
            spatial[found++] = axis;
        } else if (stored->components == 1) {
            stored->components = axis->size;
            stored->component_axis = found;
            stored->colors = axis->colors && stored->type == TYPE_U8;
        } else {
            frames *= (double)axis->size;
        }
    }
    stored->frames = (uint64_t)fmin(frames, 0x1p62);
    return true;
}

static bool take_geometry(const text_header *header, const nrrd_axis *const spatial[3]) {
    stp_volume *volume = header->state->volume;
    const char *space = header_text(header, "space"), *origin_text = header_text(header, "space origin");
    const bool directed = header_text(header, "space directions");
    double steps[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, origin[3] = {0};
    for (int axis = 0; axis < 3 && spatial[axis]; axis++) {
        const double unit = spatial[axis]->unit > 0 ? spatial[axis]->unit : 1;
        steps[axis][axis] = spatial[axis]->spacing * unit;
        origin[axis] = spatial[axis]->start * unit;
        if (directed)
            memcpy(steps[axis], spatial[axis]->step, sizeof steps[axis]);
        volume->has_millimetres |= spatial[axis]->unit > 0;
    }
    if (!spatial[2]) {
        vector_cross(steps[2], steps[0], steps[1]);
        vector_add_scaled(steps[2], (double[3]){0}, steps[2], 1 / vector_length(steps[2]));
    }
    if (origin_text && !parse_vector(origin_text, origin))
        return REFUSE(header->state, "\"space origin\" in its header must be a vector");
    const bool ras = is_one_of(space, "RAS|RAST|right-anterior-superior|right-anterior-superior-time"),
               las = is_one_of(space, "LAS|LAST|left-anterior-superior|left-anterior-superior-time"),
               lps = is_one_of(space, "LPS|LPST|left-posterior-superior|left-posterior-superior-time");
    g_auto(GStrv) units = header_words(header, "space units");
    for (int row = 0; row < 3; row++) {
        const double unit = millimetres_in(word_at(units, (size_t)row)),
                     factor = (unit > 0 ? unit : 1) * ((lps && row < 2) || (las && row == 0) ? -1 : 1);
        for (int axis = 0; axis < 3; axis++)
            volume->to_world.rows[row][axis] = steps[axis][row] * factor;
        volume->to_world.rows[row][3] = isnan(origin[row]) ? 0 : origin[row] * factor;
        volume->has_millimetres |= unit > 0;
    }
    volume->anatomical = directed && (ras || las || lps);
    volume->has_millimetres |= volume->anatomical;
    return true;
}

static bool take_storage(const text_header *header, stored_voxels *stored) {
    const char *coding = header_text(header, "encoding"), *endian = header_text(header, "endian");
    stored->packing = is_one_of(coding, "gzip|gz")     ? ENCODING_GZIP
                      : is_one_of(coding, "bzip2|bz2") ? ENCODING_BZIP2
                                                       : ENCODING_NONE;
    stored->notation = is_one_of(coding, "ascii|text|txt") ? SAMPLES_DECIMAL
                       : is_one_of(coding, "hex")          ? SAMPLES_HEXADECIMAL
                                                           : SAMPLES_BINARY;
    if (stored->packing == ENCODING_NONE && stored->notation == SAMPLES_BINARY && !is_one_of(coding, "raw"))
        return REFUSE(header->state, "\"encoding\" in its header must be raw, gzip, bzip2, text or hex");
    stored->big_endian = is_one_of(endian, "big");
    if (!is_one_of(endian, "big|little") && value_size(stored->type) > 1 &&
        stored->notation != SAMPLES_DECIMAL)
        return REFUSE(header->state, "\"endian\" in its header must be little or big");
    int64_t lines = 0;
    if (!header_integers(header, "line skip", 1, 0, &lines))
        return false;
    stored->skipped_lines = (uint64_t)lines;
    return header_integers(header, "byte skip", 1,
                           stored->notation == SAMPLES_BINARY ? SKIP_TO_LAST_BYTES : 0,
                           &stored->skipped_bytes);
}

bool read_nrrd(volume_reading *state) {
    g_auto(text_header) header = {0};
    stored_voxels stored = {.dims = {1, 1, 1}, .components = 1};
    nrrd_axes axes;
    const nrrd_axis *spatial[3] = {0};
    if (!header_read(&header, state, HEADER_NRRD) ||
        !header_type(&header, "type", TYPE_NAMES, &stored.type) || !take_axes(&header, &axes) ||
        !arrange_axes(state, &axes, &stored, spatial) || !take_geometry(&header, spatial) ||
        !take_storage(&header, &stored))
        return false;
    stp_volume *volume = state->volume;
    g_strlcpy(volume->format, "NRRD", sizeof volume->format);
    g_strlcpy(volume->unit, is_one_of(header_text(&header, "sample units"), "HU|\"HU\"") ? "HU" : "",
              sizeof volume->unit);
    return header_read_voxels(&header, header_text(&header, "data file"), &stored);
}
