#include "jobs/run/product.h"

typedef struct {
    unsigned effect;
    const char *name, *extensions[5];
    product_writer *write;
} product_kind;

static const product_kind KINDS[] = {
    {STP_MAKES_MESH, "a mesh", {".ply", ".obj", ".stl"}, product_write_mesh},
    {STP_MAKES_LINES, "lines", {".geojson", ".json"}, product_write_lines},
    {STP_MAKES_RASTER, "a raster", {".tif", ".tiff"}, product_write_raster},
    {STP_MAKES_CLOUD, "points", {".las", ".laz", ".copc.laz"}, product_write_cloud},
};

// Points, where it makes none of the others.
static const product_kind *kind_of(const stp_algorithm *algorithm) {
    const product_kind *kind = KINDS;
    while (kind->effect != STP_MAKES_CLOUD && !(algorithm->effects & kind->effect))
        kind++;
    return kind;
}

static void clear_piece(void *argument) {
    product_piece *piece = argument;
    g_free(piece->positions);
    g_free(piece->corners);
    g_free(piece->properties);
    g_free((float *)piece->raster.values);
}

void product_init(product *made, workshop *shop, const stp_algorithm *algorithm) {
    *made = (product){shop, algorithm, g_array_new(FALSE, FALSE, sizeof(product_piece))};
    g_array_set_clear_func(made->pieces, clear_piece);
}

void product_free(product *made) {
    g_array_unref(made->pieces);
}

const crs *product_system(const product *made) {
    static const crs UNKNOWN;
    return made->shop->first ? source_crs(made->shop->first) : &UNKNOWN;
}

static bool refuse(const product *made, const char *why) {
    return workshop_fail_with(made->shop, STP_ERROR_FORMAT, "%s: %s", made->algorithm->name, why);
}

static bool keep(product *made, product_piece *piece, bool complete) {
    if (!complete) {
        clear_piece(piece);
        return workshop_fail_with(made->shop, STP_ERROR_MEMORY, "%s: not enough memory",
                                  made->algorithm->name);
    }
    pthread_mutex_lock(&made->shop->lock);
    g_array_append_vals(made->pieces, piece, 1);
    pthread_mutex_unlock(&made->shop->lock);
    return true;
}

bool product_add(product *made, piece_rank rank, const stp_piece *piece) {
    const unsigned kind = kind_of(made->algorithm)->effect & made->algorithm->effects;
    if (kind == 0 || kind == STP_MAKES_RASTER)
        return refuse(made, "it adds positions, but its effects name no cloud, mesh or lines");
    if (piece->count == 0)
        return true;
    if ((kind == STP_MAKES_MESH && piece->count % 3 != 0) || (kind == STP_MAKES_LINES && piece->count < 2))
        return refuse(made, "a triangle needs three positions, and a line at least two");
    for (size_t i = 0; i < piece->count; i++)
        if (!isfinite(piece->positions[i][0] + piece->positions[i][1] + piece->positions[i][2]))
            return refuse(made, "it adds a position that is not finite");
    product_piece copy = {rank, g_try_malloc_n(piece->count, sizeof *copy.positions), piece->count,
                          .properties = kind == STP_MAKES_LINES ? product_line_properties(piece) : NULL};
    for (size_t i = 0; copy.positions && i < copy.count; i++)
        for (int axis = 0; axis < 3; axis++)
            copy.positions[i][axis] =
                piece->positions[i][axis] / made->shop->factor[axis] + made->shop->origin[axis];
    return keep(made, &copy, copy.positions && (kind != STP_MAKES_MESH || product_weld_piece(&copy)));
}

bool product_add_raster(product *made, piece_rank rank, const stp_raster_piece *piece) {
    if (kind_of(made->algorithm)->effect != STP_MAKES_RASTER)
        return refuse(made, "it adds a raster, but its effects name none");
    if (!(piece->cell > 0 && isfinite(piece->cell)) || piece->width > INT_MAX || piece->height > INT_MAX ||
        fabs((double)piece->column) + fabs((double)piece->row) > 1e15)
        return refuse(made, "it adds a raster with an impossible cell, size or place");
    const size_t count = piece->width * piece->height;
    if (count == 0)
        return true;
    float *values = g_try_new(float, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = (float)(piece->values[i] / (piece->heights ? made->shop->factor[2] : 1));
    product_piece copy = {rank, .raster = *piece};
    copy.raster.values = values;
    return keep(made, &copy, values != NULL);
}

bool product_check_name(const stp_algorithm *algorithm, const char *path, stp_error *error) {
    const product_kind *kind = kind_of(algorithm);
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autoptr(GString) listed = g_string_new(NULL);
    for (const char *const *each = kind->extensions; *each; each++) {
        if (g_str_has_suffix(lower, *each))
            return true;
        g_string_append_printf(listed, "%s%s",
                               each == kind->extensions ? ""
                               : each[1]                ? ", "
                                                        : " or ",
                               *each);
    }
    return FAIL(error, STP_ERROR_ARGUMENT, "%s: %s gives %s, so the name must end in %s", path,
                algorithm->name, kind->name, listed->str);
}

static int compare_pieces(const void *first, const void *second) {
    const piece_rank *a = &((const product_piece *)first)->rank, *b = &((const product_piece *)second)->rank;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return a->pass != b->pass ? a->pass - b->pass : (a->tile > b->tile) - (a->tile < b->tile);
}

bool product_write(product *made, const char *path, stp_convert_result *result, stp_error *error) {
    *result = (stp_convert_result){.files = 1};
    if (made->pieces->len == 0)
        return FAIL(error, STP_ERROR_FORMAT, "%s: %s has made nothing to write", path, made->algorithm->name);
    g_array_sort(made->pieces, compare_pieces); // it is stable
    return kind_of(made->algorithm)->write(made, path, result, error);
}
