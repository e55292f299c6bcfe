// An OBJ's material libraries: the diffuse colour, the opacity and the diffuse texture.
#include "formats/mesh/reading.h"

typedef struct {
    uint32_t index; // or NO_INDEX
    double color[4];
    bool has_color, has_opacity, has_texture;
} open_material;

// A texture replaces the colour, which many programs leave at gray or black.
static void close_material(const mesh_reading *state, const open_material *open) {
    if (open->index == NO_INDEX)
        return;
    mesh_material *material = &state->mesh->materials[open->index];
    material->color = color_from_shares(open->color);
    material->has_color = open->has_color && !open->has_texture;
}

// Options, such as "-s 1 1 1" or "-clamp on", come before the name.
static char *scan_texture_name(const char **at) {
    for (double number; scan_blanks(at), **at == '-';) {
        g_free(scan_any_word(at));
        if (!scan_number(at, &number))
            g_free(scan_any_word(at));
        for (const char *ahead = *at; scan_number(&ahead, &number) && !scan_line_ends(&ahead);)
            *at = ahead;
    }
    char *name = scan_rest(at);
    return g_strstrip(g_strdelimit(name, "\"", ' '));
}

// A library in another folder than the model's may name its textures from there.
static GBytes *read_beside(mesh_reading *state, const char *library, const char *name) {
    g_autofree char *forward = g_strdelimit(g_strdup(library), "\\", '/'),
                    *folder = g_path_get_dirname(forward), *path = g_build_filename(folder, name, NULL);
    return strcmp(folder, ".") == 0 ? NULL : read_companion(state, path);
}

static void read_line(mesh_reading *state, const char *library, const char **at, open_material *open) {
    double number = 0;
    if (scan_word(at, "Kd") && scan_number(at, &number)) {
        for (int i = 0; i < 3; i++, scan_number(at, &number))
            open->color[i] = number;
        open->has_color = true;
    } else if (scan_word(at, "d") && scan_number(at, &number)) {
        open->color[3] = number > 0 ? number : 1;
        open->has_opacity = true;
    } else if (scan_word(at, "Tr") && scan_number(at, &number)) {
        // Programs differ on whether 1 is clear or opaque, and none means a material to be invisible.
        open->color[3] = open->has_opacity ? open->color[3] : number < 1 ? 1 - number : 1;
    } else if (scan_word(at, "map_Kd") && open->index != NO_INDEX) {
        g_autofree char *name = scan_texture_name(at);
        open->has_texture =
            name[0] && want_texture(state, open->index, name, read_beside(state, library, name), false);
    }
}

static bool read_library(mesh_reading *state, const char *name, GHashTable *materials) {
    g_autoptr(GBytes) bytes = read_companion(state, name);
    open_material open = {.index = NO_INDEX};
    const char *at = bytes && g_bytes_get_size(bytes) > 0 ? g_bytes_get_data(bytes, NULL) : "";
    for (; scan_to_content(&at); scan_past_line(&at)) {
        if (!scan_word(&at, "newmtl")) {
            read_line(state, name, &at, &open);
            continue;
        }
        close_material(state, &open);
        char *material = scan_rest(&at);
        uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(materials, material));
        open = (open_material){found ? found - 1 : add_material(state, material), .color = {1, 1, 1, 1}};
        g_hash_table_replace(materials, material, GUINT_TO_POINTER(open.index + 1));
    }
    close_material(state, &open);
    return bytes != NULL;
}

// The line holds one name with spaces in it, or several names.
void read_mtl(mesh_reading *state, const char *names, GHashTable *materials) {
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(names), "\"\t", ' '));
    if (!bare[0] || read_library(state, bare, materials))
        return;
    g_auto(GStrv) each = g_strsplit(bare, " ", -1);
    bool found = false;
    for (char **name = each; each[1] && *name; name++)
        found |= **name && read_library(state, *name, materials);
    if (!found)
        reading_warn(state, "the material library %s is missing or empty", bare);
}
