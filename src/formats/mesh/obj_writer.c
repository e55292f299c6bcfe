// OBJ, with a material library beside it for colours and textures.
#include "formats/mesh/writing.h"

#include "stippel/option.h"

// A material is a colour, which may be NO_COLOR, under a picture's number plus one.
static uint64_t material_key(const mesh_writing *out, size_t triangle) {
    const mesh_material *material = triangle_material(out->mesh, triangle);
    guint picture = 0;
    bool textured = material && material->image && g_ptr_array_find(out->pictures, material->image, &picture);
    return (uint64_t)(textured ? picture + 1 : 0) << 32 | flat_color(out->mesh, triangle);
}

static void append_share(GString *text, uint32_t color, int shift) {
    g_string_append_printf(text, " %s",
                           stp_format_number((char[STP_NUMBER_TEXT_SIZE]){0},
                                             round((color >> shift & 255) / 255.0 * 1e4) / 1e4));
}

static void append_material(GString *text, guint number, uint64_t key, const GPtrArray *picture_names) {
    uint32_t color = (uint32_t)key, picture = (uint32_t)(key >> 32);
    g_string_append_printf(text, "\nnewmtl material%u\n", number);
    if (color == NO_COLOR && picture == 0)
        return;
    color = color == NO_COLOR ? UINT32_MAX : color;
    g_string_append(text, "Kd");
    for (int shift = 16; shift >= 0; shift -= 8)
        append_share(text, color, shift);
    append_share(g_string_append(text, "\nd"), color, 24);
    g_string_append_c(text, '\n');
    if (picture > 0)
        g_string_append_printf(text, "map_Kd ./%s\n", (const char *)picture_names->pdata[picture - 1]);
}

// Numbers the materials from 1. The table stays empty if the mesh needs none.
static bool put_library(mesh_writing *out, GHashTable *materials) {
    g_autoptr(GPtrArray) names = write_pictures(out);
    g_autoptr(GString) text = g_string_new("# written by stippel\n");
    uint64_t any = 0;
    for (size_t i = 0;
         names && (out->mesh->face_colors || out->mesh->materials) && i < out->mesh->triangle_count; i++) {
        uint64_t key = material_key(out, i);
        any |= key;
        if (g_hash_table_contains(materials, &key))
            continue;
        g_hash_table_insert(materials, g_memdup2(&key, sizeof key),
                            GUINT_TO_POINTER(g_hash_table_size(materials) + 1));
        append_material(text, g_hash_table_size(materials), key, names);
    }
    if (!any) {
        g_hash_table_remove_all(materials);
        return names != NULL;
    }
    g_autofree char *name = write_companion(out, ".mtl", text->str, text->len);
    put_text(out, "mtllib ");
    put_text(out, name ? name : "");
    put_text(out, "\n");
    return name != NULL;
}

static bool put_vertices(mesh_writing *out) {
    const stp_mesh *mesh = out->mesh;
    bool going = true, single = out->floats && mesh_is_near_origin(mesh);
    uint32_t alphas = UINT32_MAX;
    for (size_t i = 0; going && i < mesh->vertex_count; i++) {
        put_text(out, "v");
        for (int axis = 0; axis < 3; axis++)
            put_number(out, mesh->positions[i][axis], single);
        uint32_t color =
            mesh->vertex_colors && mesh->vertex_colors[i] != NO_COLOR ? mesh->vertex_colors[i] : UINT32_MAX;
        alphas &= color;
        for (int shift = 16; mesh->vertex_colors && shift >= 0; shift -= 8)
            put_number(out, round((color >> shift & 255) / 255.0 * 1e4) / 1e4, false);
        put_text(out, "\n");
        going = writing_goes_on(out, 0.5 * (double)i / (double)mesh->vertex_count);
    }
    writing_loses(out, alphas < 0xFF000000, "the opacity of vertices");
    return going;
}

static bool put_values(mesh_writing *out, const char *keyword, const corner_values *values, size_t width) {
    bool going = true;
    for (size_t i = 0; going && values->values && i < values->count; i++) {
        put_text(out, keyword);
        for (size_t k = 0; k < width; k++)
            put_number(out, values->values[width * i + k], true);
        put_text(out, "\n");
        going = writing_goes_on(out, 0.5);
    }
    return going;
}

static void put_face(mesh_writing *out, size_t triangle) {
    const stp_mesh *mesh = out->mesh;
    put_text(out, "f");
    for (int corner = 0; corner < 3; corner++) {
        const float *uv = corner_value(mesh, &mesh->uvs, 2, triangle, corner),
                    *normal = corner_value(mesh, &mesh->normals, 3, triangle, corner);
        put_text(out, " ");
        put_integer(out, mesh->triangles[triangle][corner] + 1);
        if (uv || normal)
            put_text(out, "/");
        if (uv)
            put_integer(out, (uint64_t)(uv - mesh->uvs.values) / 2 + 1);
        if (normal) {
            put_text(out, "/");
            put_integer(out, (uint64_t)(normal - mesh->normals.values) / 3 + 1);
        }
    }
    put_text(out, "\n");
}

bool write_obj(mesh_writing *out) {
    const stp_mesh *mesh = out->mesh;
    g_autoptr(GHashTable) materials = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    put_text(out, "# written by stippel\n");
    bool going = put_library(out, materials) && put_vertices(out) && put_values(out, "vt", &mesh->uvs, 2) &&
                 put_values(out, "vn", &mesh->normals, 3),
         has_materials = g_hash_table_size(materials) > 0;
    for (size_t i = 0, present = 0; going && i < mesh->triangle_count; i++) {
        size_t material =
            has_materials
                ? GPOINTER_TO_UINT(g_hash_table_lookup(materials, &(uint64_t){material_key(out, i)}))
                : 0;
        if (material != present) {
            put_text(out, "usemtl material");
            put_integer(out, present = material);
            put_text(out, "\n");
        }
        put_face(out, i);
        going = writing_goes_on(out, 0.5 + 0.5 * (double)i / (double)mesh->triangle_count);
    }
    return going;
}
