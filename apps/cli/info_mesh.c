// `stippel info` for meshes and for GeoJSON.
#include "cli/info.h"

#include "cli/terminal.h"
#include "common/settings.h"

#include <stdio.h>

void print_extent(const double min[3], const double max[3], int axes) {
    for (int axis = 0; axis < axes; axis++)
        print_row((const char *[]){"X", "Y", "Z"}[axis], "%.*g to %.*g  (%.7g)",
                  ABS(min[axis]) < 1e3 ? 7 : 11, min[axis], ABS(max[axis]) < 1e3 ? 7 : 11, max[axis],
                  max[axis] - min[axis]);
}

static void print_mesh_text(const stp_mesh_info *info) {
    char count[STP_COUNT_TEXT_SIZE];
    printf("%s: %s triangle%s\n", info->name, stp_format_count(count, info->triangles),
           info->triangles == 1 ? "" : "s");
    print_row("Format", "%s", info->format);
    print_row("Vertices", "%s", stp_format_count(count, info->vertices));
    print_extent(info->min, info->max, info->triangles > 0 ? 3 : 0);
    print_row("Up", "%c", g_ascii_toupper(info->up));
    g_autofree char *holds = g_strconcat(
        info->vertex_colors ? ", vertex colours" : "", info->face_colors ? ", face colours" : "",
        info->normals ? ", normals" : "", info->texture_coordinates ? ", texture coordinates" : "", NULL);
    if (holds[0])
        print_row("Holds", "%s", holds + 2);
    if (info->materials > 0)
        print_row("Materials", "%zu, with %zu texture%s", info->materials, info->textures,
                  info->textures == 1 ? "" : "s");
}

int describe_mesh(stp_context *context, const char *path, bool json) {
    stp_error error;
    progress_bar bar;
    progress_bar_start(&bar, "Reading");
    stp_mesh *mesh = stp_mesh_open(context, path, &bar.progress, &error);
    progress_bar_clear(&bar);
    if (!mesh)
        return print_error(&error);
    stp_mesh_info info = stp_mesh_describe(mesh);
    if (json)
        print_json_line(json_pack("{ss ss sI so so ss sI ss# sb sb sb sb sI sI ss*}", "file", info.name,
                                  "kind", "mesh", "triangles", (json_int_t)info.triangles, "min",
                                  json_triple(info.min), "max", json_triple(info.max), "format", info.format,
                                  "vertices", (json_int_t)info.vertices, "up", &info.up, 1, "vertex_colors",
                                  info.vertex_colors, "face_colors", info.face_colors, "normals",
                                  info.normals, "texture_coordinates", info.texture_coordinates, "materials",
                                  (json_int_t)info.materials, "textures", (json_int_t)info.textures,
                                  "warning", info.warning[0] ? info.warning : NULL),
                        15);
    else
        print_mesh_text(&info);
    if (info.warning[0])
        print_message("%s", info.warning);
    stp_mesh_close(mesh);
    return EXIT_SUCCESS;
}

int describe_overlay(stp_context *context, const char *path, bool json) {
    stp_scene *scene = stp_scene_create(context, &(stp_scene_options){.never_drawn = true});
    stp_error error;
    stp_layer_info info;
    bool opened = stp_scene_open(scene, path, NULL, &error) && stp_scene_layer(scene, 0, &info);
    stp_scene_destroy(scene);
    if (!opened || info.problem.code != STP_OK)
        return print_error(opened ? &info.problem : &error);
    g_autofree char *name = g_utf8_make_valid(path, -1);
    if (json) {
        print_json_line(json_pack("{ss ss sI sI so so ss}", "file", name, "kind", "lines", "lines",
                                  (json_int_t)info.lines, "labels", (json_int_t)info.labels, "min",
                                  json_triple(info.min), "max", json_triple(info.max), "format", "GeoJSON"),
                        15);
        return EXIT_SUCCESS;
    }
    char count[STP_COUNT_TEXT_SIZE];
    printf("%s: %s line%s\n", info.name, stp_format_count(count, info.lines),
           info.lines == 1 ? " or dot" : "s and dots");
    print_row("Format", "GeoJSON");
    print_row("Labels", "%s", stp_format_count(count, info.labels));
    print_extent(info.min, info.max, info.lines == 0 ? 0 : info.min[2] == 0 && info.max[2] == 0 ? 2 : 3);
    print_row("CRS", "%s", info.crs[0] ? info.crs : "none stated");
    return EXIT_SUCCESS;
}
