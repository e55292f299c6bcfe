// Several placed meshes as one.
#include "formats/mesh/reading.h"
#include "formats/mesh/writing.h"

#include <string.h>

static bool add_vertices(mesh_reading *out, const placed_mesh *placed) {
    const stp_mesh *mesh = placed->mesh;
    bool going = reserve_vertices(out, out->mesh->vertex_count + mesh->vertex_count);
    for (size_t i = 0; going && i < mesh->vertex_count; i++) {
        double position[3];
        affine_apply(&placed->placement, mesh->positions[i], position);
        uint32_t color = mesh->vertex_colors && placed->color == NO_COLOR ? mesh->vertex_colors[i] : NO_COLOR;
        going = add_vertex(out, position) && (color == NO_COLOR || color_vertex(out, (double[4]){0}, 1));
        if (going && color != NO_COLOR)
            out->mesh->vertex_colors[out->mesh->vertex_count - 1] = color;
    }
    double turn[3][3], side = affine_cofactors(&placed->placement, turn) < 0 ? -1 : 1;
    for (size_t i = 0; going && mesh->normals.values && i < mesh->normals.count; i++) {
        const float *stored = mesh->normals.values + 3 * i;
        double own[3] = {stored[0], stored[1], stored[2]},
               normal[3] = {vector_dot(turn[0], own), vector_dot(turn[1], own), vector_dot(turn[2], own)};
        vector_add_scaled(normal, (double[3]){0}, normal, side / vector_length(normal));
        going = add_normal(out, normal);
    }
    for (size_t i = 0; going && mesh->uvs.values && i < mesh->uvs.count; i++)
        going = add_uv(out, (double[2]){mesh->uvs.values[2 * i], mesh->uvs.values[2 * i + 1]});
    return going;
}

// Returns the first of the new materials. A colour or a picture of the layer's makes just one.
static uint32_t add_materials(mesh_reading *out, const placed_mesh *placed, bool replaced) {
    uint32_t first = (uint32_t)out->mesh->material_count;
    const mesh_material own = {"layer", placed->color ? placed->color : UINT32_MAX, placed->color != NO_COLOR,
                               placed->color ? NULL : placed->image};
    for (size_t i = 0; i < (replaced ? 1 : placed->mesh->material_count); i++) {
        uint32_t index = add_material(out, "");
        out->mesh->materials[index] = replaced ? own : placed->mesh->materials[i];
        texture_keep(out->mesh->materials[index].image);
    }
    return first;
}

static uint32_t shifted_index(const stp_mesh *mesh, const corner_values *values, size_t triangle,
                              size_t corner, size_t first) {
    uint32_t index =
        values->values ? (values->corners ? values->corners : mesh->triangles)[triangle][corner] : NO_INDEX;
    return index == NO_INDEX ? NO_INDEX : index + (uint32_t)first;
}

// A mirrored mesh has its triangles turned over, so that their outsides stay outside.
static bool add_mesh(mesh_reading *out, const placed_mesh *placed) {
    const stp_mesh *mesh = placed->mesh;
    const size_t vertex = out->mesh->vertex_count, uv = out->mesh->uvs.count,
                 normal = out->mesh->normals.count;
    double turn[3][3];
    bool mirrored = affine_cofactors(&placed->placement, turn) < 0,
         replaced = placed->color != NO_COLOR || (placed->image && mesh->uvs.values);
    uint32_t first_material = add_materials(out, placed, replaced);
    bool going =
        add_vertices(out, placed) && reserve_triangles(out, out->mesh->triangle_count + mesh->triangle_count);
    for (size_t i = 0; going && i < mesh->triangle_count; i++) {
        polygon_corner corners[3];
        for (size_t k = 0; k < 3; k++)
            corners[mirrored ? 2 - k : k] = (polygon_corner){
                mesh->triangles[i][k] + (uint32_t)vertex, shifted_index(mesh, &mesh->uvs, i, k, uv),
                shifted_index(mesh, &mesh->normals, i, k, normal)};
        const mesh_material *material = triangle_material(mesh, i);
        uint32_t color = mesh->face_colors && placed->color == NO_COLOR ? mesh->face_colors[i] : NO_COLOR;
        going = add_polygon(out, corners, 3,
                            replaced   ? first_material
                            : material ? first_material + (uint32_t)(material - mesh->materials)
                                       : NO_INDEX) &&
                (color == NO_COLOR || color_triangles(out, out->mesh->triangle_count - 1, (double[4]){0}, 1));
        if (going && color != NO_COLOR)
            out->mesh->face_colors[out->mesh->triangle_count - 1] = color;
    }
    return going;
}

static void simplify(const stp_mesh *mesh, corner_values *values) {
    if (!values->corners)
        g_clear_pointer(&values->values, g_free);
    store_with_vertices(mesh, values);
}

static bool is_untouched(const placed_mesh *placed) {
    bool same = placed->color == NO_COLOR && !placed->image;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            same &= placed->placement.rows[row][column] == (row == column);
    return same;
}

stp_mesh *meshes_join(const placed_mesh *meshes, size_t count, const char *name, stp_error *error) {
    if (count == 1 && is_untouched(meshes))
        return mesh_keep((stp_mesh *)meshes->mesh);
    mesh_reading out = {
        .context = &(stp_context){.memory_bytes = UINT64_MAX}, .error = error, .mesh = mesh_create(name)};
    for (size_t i = 0; i < count; i++) {
        if (!add_mesh(&out, &meshes[i])) {
            stp_mesh_close(out.mesh);
            return NULL;
        }
    }
    simplify(out.mesh, &out.mesh->normals);
    simplify(out.mesh, &out.mesh->uvs);
    mesh_measure(out.mesh);
    return out.mesh;
}
