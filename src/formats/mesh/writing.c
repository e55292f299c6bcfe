#include "formats/mesh/writing.h"

#include "base/decimal.h"
#include "base/path.h"
#include "formats/picture/writers.h"
#include "stippel/option.h"

#include <stdio.h>
#include <string.h>

enum { ITEM_BYTES = 8192 };

static const struct {
    const char *extension, *name;
    bool (*write)(mesh_writing *out);
} WRITERS[] = {{".ply", "PLY", write_ply}, {".obj", "OBJ", write_obj}, {".stl", "STL", write_stl}};

static size_t find_writer(const char *path) {
    const char *dot = strrchr(path, '.');
    size_t index = 0;
    while (index < G_N_ELEMENTS(WRITERS) && !(dot && g_ascii_strcasecmp(dot, WRITERS[index].extension) == 0))
        index++;
    return index;
}

bool stp_names_mesh_output(const char *path) {
    return find_writer(path) < G_N_ELEMENTS(WRITERS);
}

static bool flush(mesh_writing *out) {
    size_t size = (size_t)(out->at - out->buffer);
    out->at = out->buffer;
    return output_append(&out->file, out->buffer, size, out->error);
}

bool writing_flush(mesh_writing *out, double fraction) {
    return flush(out) && progress_report(out->progress, fraction, out->error);
}

// Two at a time, from the end, with zeros in front to fill `count`.
static void put_digits(mesh_writing *out, uint64_t value, int count) {
    static const char PAIRS[] =
        "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
        "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
        "8081828384858687888990919293949596979899";
    char *first = out->at, *at = out->at += count;
    for (; at - first >= 2; value /= 100)
        memcpy(at -= 2, PAIRS + value % 100 * 2, 2);
    if (at > first)
        *first = (char)('0' + value);
}

static int digit_count(uint64_t value) {
    int count = 1;
    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

void put_integer(mesh_writing *out, uint64_t value) {
    put_digits(out, value, digit_count(value));
}

void put_number(mesh_writing *out, double value, bool single) {
    put_text(out, " -");
    out->at -= !(value < 0);
    uint64_t digits = 0;
    int decimals = 0;
    if (!decimal_from_double(fabs(value), single, &digits, &decimals)) {
        put_text(out, stp_format_number((char[STP_NUMBER_TEXT_SIZE]){0}, fabs(value)));
        return;
    }
    // The whole part is written one place too far, and moves back to make room for the point.
    char *at = out->at;
    out->at += decimals > 0;
    put_digits(out, digits, MAX(digit_count(digits), decimals + 1));
    for (char *point = out->at - decimals - 1; decimals > 0 && at <= point; at++)
        *at = at < point ? at[1] : '.';
}

void writing_loses(mesh_writing *out, bool happens, const char *what) {
    if (happens)
        g_string_append_printf(out->lost, "%s%s", out->lost->len ? " or " : "", what);
}

// The start of a file, if stippel wrote it, and else "". Free it with g_free.
static char *read_own_start(const char *path) {
    enum { START_BYTES = 1 << 20 };
    char *text = g_malloc0(START_BYTES + 1);
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file || fread(text, 1, START_BYTES, file) == 0 || !g_strstr_len(text, 80, "written by stippel\n"))
        text[0] = '\0';
    if (file)
        (void)fclose(file);
    return text;
}

// Whether a companion was written with the mesh that is being replaced, and so may go with it.
static bool belongs_to_old_mesh(const char *mesh_path, const char *path) {
    g_autofree char *mesh = read_own_start(mesh_path), *folder = g_path_get_dirname(path),
                    *name = g_path_get_basename(path), *in_mesh = g_strconcat(" ", name, "\n", NULL),
                    *in_library = g_strconcat(" ./", name, "\n", NULL);
    const char *library = strstr(mesh, "\nmtllib ");
    if (strstr(mesh, in_mesh) || !library)
        return strstr(mesh, in_mesh) != NULL;
    library += strlen("\nmtllib ");
    g_autofree char *library_path = g_strdup_printf("%s/%.*s", folder, (int)strcspn(library, "\n"), library),
                    *materials = read_own_start(library_path);
    return strstr(materials, in_library) != NULL;
}

// NULL if the name is an input's. Free it with g_free.
static char *choose_companion_path(const mesh_writing *out, const char *ending) {
    int stem = (int)(strrchr(out->path, '.') - out->path);
    for (int number = 1;; number++) {
        g_autofree char *path = number == 1 ? g_strdup_printf("%.*s%s", stem, out->path, ending)
                                            : g_strdup_printf("%.*s-%d%s", stem, out->path, number, ending);
        if (!path_check_output(path, out->inputs, out->error))
            return NULL;
        if (!g_file_test(path, G_FILE_TEST_EXISTS) || belongs_to_old_mesh(out->path, path))
            return g_steal_pointer(&path);
    }
}

static output_file *open_companion(mesh_writing *out, const char *ending, char **name) {
    g_autofree char *path = choose_companion_path(out, ending);
    if (!path)
        return NULL;
    *name = g_path_get_basename(path);
    if (strpbrk(*name, "\r\n")) {
        error_set(out->error, STP_ERROR_ARGUMENT,
                  "the output's name holds a line break, which the mesh could not refer to");
        return NULL;
    }
    output_file *file = &g_array_index(g_array_set_size(out->companions, out->companions->len + 1),
                                       output_file, out->companions->len - 1);
    return output_open(file, path, out->error) ? file : NULL;
}

char *write_companion(mesh_writing *out, const char *ending, const void *bytes, size_t size) {
    g_autofree char *name = NULL;
    output_file *file = open_companion(out, ending, &name);
    return file && output_append(file, bytes, size, out->error) ? g_steal_pointer(&name) : NULL;
}

// JPEG and PNG stay as they came, and the rest becomes PNG. The mesh's extension is part of their names, so
// that a.obj and a.ply each have their own.
GPtrArray *write_pictures(mesh_writing *out) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < out->pictures->len; i++) {
        const texture *image = out->pictures->pdata[i];
        gsize size = 0;
        const char *bytes = image->file ? g_bytes_get_data(image->file, &size) : NULL;
        bool jpeg = size > 4 && memcmp(bytes, "\xFF\xD8", 2) == 0,
             png = size > 4 && memcmp(bytes, "\x89PNG", 4) == 0;
        g_autofree char *ending =
            g_strdup_printf("_%s_texture%u.%s", strrchr(out->path, '.') + 1, i + 1, jpeg ? "jpg" : "png");
        g_ptr_array_add(names, NULL);
        output_file *file = open_companion(out, ending, (char **)&names->pdata[i]);
        const texture_level *level = image->levels;
        if (!file ||
            !(jpeg || png
                  ? output_append(file, bytes, size, out->error)
                  : png_write(file, &(stp_picture){level->width, level->height, level->pixels}, out->error)))
            return NULL;
    }
    return g_steal_pointer(&names);
}

uint32_t flat_color(const stp_mesh *mesh, size_t triangle) {
    const mesh_material *material = triangle_material(mesh, triangle);
    uint32_t color = !material                      ? NO_COLOR
                     : material->has_color          ? material->color
                     : material->color < 0xFF000000 ? material->color | 0xFFFFFF
                                                    : NO_COLOR;
    return colors_multiply(color, mesh->face_colors ? mesh->face_colors[triangle] : NO_COLOR);
}

bool has_flat_colors(const stp_mesh *mesh) {
    for (size_t i = 0; (mesh->face_colors || mesh->materials) && i < mesh->triangle_count; i++)
        if (flat_color(mesh, i) != NO_COLOR)
            return true;
    return false;
}

static void survey_mesh(mesh_writing *out) {
    const stp_mesh *mesh = out->mesh;
    bool floats = true;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        for (int axis = 0; axis < 3; axis++)
            floats &= (float)mesh->positions[i][axis] == mesh->positions[i][axis];
    out->floats = floats;
    for (size_t i = 0; mesh->uvs.values && i < mesh->material_count; i++)
        if (mesh->materials[i].image && !g_ptr_array_find(out->pictures, mesh->materials[i].image, NULL))
            g_ptr_array_add(out->pictures, mesh->materials[i].image);
}

bool meshes_write(const placed_mesh *meshes, size_t count, const char *path, char *const *inputs,
                  const stp_progress *progress, char note[512], stp_error *error) {
    size_t writer = find_writer(path);
    if (writer == G_N_ELEMENTS(WRITERS))
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: meshes are written as .ply, .obj or .stl", path);
    stp_mesh *mesh = path_check_output(path, inputs, error) ? meshes_join(meshes, count, path, error) : NULL;
    if (!mesh)
        return false;
    g_autofree char *buffer = g_malloc(WRITING_BUFFER_BYTES + ITEM_BYTES);
    g_autoptr(GString) lost = g_string_new(NULL);
    g_autoptr(GPtrArray) pictures = g_ptr_array_new();
    g_autoptr(GArray) companions = g_array_new(FALSE, FALSE, sizeof(output_file));
    g_array_set_clear_func(companions, (GDestroyNotify)output_close);
    mesh_writing out = {mesh,
                        path,
                        inputs,
                        progress,
                        error,
                        .buffer = buffer,
                        .at = buffer,
                        .lost = lost,
                        .pictures = pictures,
                        .companions = companions};
    survey_mesh(&out);
    bool written = output_open(&out.file, path, error) && WRITERS[writer].write(&out) && flush(&out);
    for (size_t i = 0; written && i < companions->len; i++)
        written = output_commit(&g_array_index(companions, output_file, i), error);
    written = written && output_commit(&out.file, error);
    output_close(&out.file);
    stp_mesh_close(mesh);
    note[0] = '\0';
    if (lost->len > 0)
        g_snprintf(note, 512, "%s cannot store %s", WRITERS[writer].name, lost->str);
    return written;
}
