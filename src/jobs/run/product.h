// What an algorithm makes: its pieces, which are held in memory until they are written as one file.
#pragma once

#include "jobs/run/workshop.h"

// Pieces are sorted by these in turn, and then stay as they came, which is from one thread.
typedef struct {
    int64_t order;
    int pass;
    uint64_t tile;
} piece_rank;

typedef struct {
    piece_rank rank;
    double (*positions)[3]; // in the input's coordinates
    size_t count;
    uint32_t *corners; // of a mesh, three for each triangle
    size_t corner_count;
    char *properties;        // of a line, as a JSON object
    stp_raster_piece raster; // it owns the values
} product_piece;

typedef struct {
    workshop *shop;
    const stp_algorithm *algorithm;
    GArray *pieces; // guarded by the workshop's lock
} product;

void product_init(product *made, workshop *shop, const stp_algorithm *algorithm);
void product_free(product *made);

// Any thread may call these two. A failure goes to the workshop.
bool product_add(product *made, piece_rank rank, const stp_piece *piece);
bool product_add_raster(product *made, piece_rank rank, const stp_raster_piece *piece);

// Whether the name suits the algorithm's product, or points if it makes none.
bool product_check_name(const stp_algorithm *algorithm, const char *path, stp_error *error);
bool product_write(product *made, const char *path, stp_convert_result *result, stp_error *error);

// For the writers, which get at least one piece, in order.
static inline product_piece *product_piece_at(const product *made, size_t index) {
    return &g_array_index(made->pieces, product_piece, index);
}

const crs *product_system(const product *made);

typedef bool product_writer(const product *made, const char *path, stp_convert_result *result,
                            stp_error *error);
product_writer product_write_cloud, product_write_mesh, product_write_lines, product_write_raster;

// Turns a piece's positions into vertices and corners. False when memory runs out.
bool product_weld_piece(product_piece *piece);

// Free it with g_free.
char *product_line_properties(const stp_piece *piece);
