// Binary PLY, with doubles where floats would round, and textures as MeshLab has them.
#include "formats/mesh/writing.h"

typedef struct {
    bool normals, face_colors, uvs;
} ply_contents;

static void put_color_properties(mesh_writing *out) {
    put_text(out, "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n");
}

// PLY has no way to say that one has no colour, and white changes no other.
static void put_color(mesh_writing *out, uint32_t color) {
    color = color == NO_COLOR ? UINT32_MAX : color;
    put_bytes(
        out,
        (uint8_t[4]){(uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color, (uint8_t)(color >> 24)},
        4);
}

static bool put_header(mesh_writing *out, const ply_contents *has) {
    const stp_mesh *mesh = out->mesh;
    g_autoptr(GPtrArray) names = write_pictures(out);
    put_text(out, "ply\nformat binary_little_endian 1.0\ncomment written by stippel\n");
    for (size_t i = 0; names && i < names->len; i++) {
        put_text(out, "comment TextureFile ");
        put_text(out, names->pdata[i]);
        put_text(out, "\n");
        if (!writing_goes_on(out, 0))
            return false;
    }
    put_text(out, "element vertex ");
    put_integer(out, mesh->vertex_count);
    put_text(out, out->floats ? "\nproperty float x\nproperty float y\nproperty float z\n"
                              : "\nproperty double x\nproperty double y\nproperty double z\n");
    put_text(out, has->normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "");
    if (mesh->vertex_colors)
        put_color_properties(out);
    put_text(out, "element face ");
    put_integer(out, mesh->triangle_count);
    put_text(out, "\nproperty list uchar int vertex_indices\n");
    put_text(out, has->uvs ? "property list uchar float texcoord\n" : "");
    put_text(out, out->pictures->len > 0 ? "property int texnumber\n" : "");
    if (has->face_colors)
        put_color_properties(out);
    put_text(out, "end_header\n");
    return names != NULL;
}

static void put_face(mesh_writing *out, const ply_contents *has, size_t triangle) {
    const stp_mesh *mesh = out->mesh;
    put_bytes(out, "\3", 1);
    put_bytes(out, mesh->triangles[triangle], sizeof *mesh->triangles);
    if (has->uvs)
        put_bytes(out, "\6", 1);
    for (int corner = 0; has->uvs && corner < 3; corner++) {
        const float *uv = corner_value(mesh, &mesh->uvs, 2, triangle, corner);
        put_bytes(out, uv ? uv : (float[2]){0}, 2 * sizeof *uv);
    }
    const mesh_material *material = triangle_material(mesh, triangle);
    guint picture = 0;
    if (out->pictures->len > 0)
        put_bytes(out,
                  &(int32_t){material && g_ptr_array_find(out->pictures, material->image, &picture)
                                 ? (int32_t)picture
                                 : -1},
                  sizeof(int32_t));
    if (has->face_colors)
        put_color(out, flat_color(mesh, triangle));
}

bool write_ply(mesh_writing *out) {
    const stp_mesh *mesh = out->mesh;
    ply_contents has = {.normals = mesh->normals.values && !mesh->normals.corners,
                        .face_colors = has_flat_colors(mesh),
                        .uvs = mesh->uvs.values != NULL};
    writing_loses(out, mesh->normals.values && !has.normals, "normals that belong to corners");
    bool going = put_header(out, &has);
    for (size_t i = 0; going && i < mesh->vertex_count; i++) {
        const double *position = mesh->positions[i];
        if (out->floats)
            put_bytes(out, (float[3]){(float)position[0], (float)position[1], (float)position[2]},
                      3 * sizeof(float));
        else
            put_bytes(out, position, sizeof *mesh->positions);
        if (has.normals)
            put_bytes(out, mesh->normals.values + 3 * i, 3 * sizeof(float));
        if (mesh->vertex_colors)
            put_color(out, mesh->vertex_colors[i]);
        going = writing_goes_on(out, 0.5 * (double)i / (double)mesh->vertex_count);
    }
    for (size_t i = 0; going && i < mesh->triangle_count; i++) {
        put_face(out, &has, i);
        going = writing_goes_on(out, 0.5 + 0.5 * (double)i / (double)mesh->triangle_count);
    }
    return going;
}
