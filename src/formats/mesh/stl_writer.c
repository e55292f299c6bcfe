// STL: binary, unless its floats would visibly move the vertices, as they would at map coordinates.
#include "formats/mesh/writing.h"

// The normal, and then the three corners.
static void get_facet(const stp_mesh *mesh, size_t triangle, double out[4][3]) {
    double sides[2][3];
    for (int corner = 0; corner < 3; corner++)
        memcpy(out[corner + 1], mesh->positions[mesh->triangles[triangle][corner]], sizeof *out);
    vector_subtract(sides[0], out[2], out[1]);
    vector_subtract(sides[1], out[3], out[1]);
    vector_cross(out[0], sides[0], sides[1]);
    double length = vector_length(out[0]);
    vector_add_scaled(out[0], (double[3]){0}, out[0], length > 1e-300 ? 1 / length : 0);
}

static void put_binary_facet(mesh_writing *out, double facet[4][3]) {
    float numbers[12];
    for (int i = 0; i < 12; i++)
        numbers[i] = (float)facet[i / 3][i % 3];
    put_bytes(out, numbers, sizeof numbers);
    put_bytes(out, &(uint16_t){0}, sizeof(uint16_t));
}

static void put_text_facet(mesh_writing *out, double facet[4][3]) {
    for (int row = 0; row < 4; row++) {
        put_text(out, row == 0 ? "facet normal" : row == 1 ? "\n outer loop\n  vertex" : "\n  vertex");
        for (int axis = 0; axis < 3; axis++)
            put_number(out, facet[row][axis], row == 0);
    }
    put_text(out, "\n endloop\nendfacet\n");
}

bool write_stl(mesh_writing *out) {
    const stp_mesh *mesh = out->mesh;
    bool binary = out->floats || mesh_is_near_origin(mesh), going = true;
    if (binary) {
        put_bytes(out, (char[80]){"written by stippel"}, 80);
        put_bytes(out, &(uint32_t){(uint32_t)mesh->triangle_count}, sizeof(uint32_t));
    } else {
        put_text(out, "solid stippel\n");
    }
    for (size_t i = 0; going && i < mesh->triangle_count; i++) {
        double facet[4][3];
        get_facet(mesh, i, facet);
        if (binary)
            put_binary_facet(out, facet);
        else
            put_text_facet(out, facet);
        going = writing_goes_on(out, (double)i / (double)mesh->triangle_count);
    }
    put_text(out, binary || !going ? "" : "endsolid stippel\n");
    writing_loses(out, mesh->vertex_colors || has_flat_colors(mesh), "colours");
    writing_loses(out, out->pictures->len > 0, "textures");
    return going;
}
