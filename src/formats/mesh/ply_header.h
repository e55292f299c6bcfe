// The header of a PLY file.
#pragma once

#include "formats/mesh/reading.h"

typedef enum { PLY_I8, PLY_U8, PLY_I16, PLY_U16, PLY_I32, PLY_U32, PLY_F32, PLY_F64, PLY_NO_TYPE } ply_type;

static inline size_t ply_type_bytes(ply_type type) {
    return type == PLY_F64 ? 8 : type == PLY_F32 ? 4 : (size_t)1 << type / 2;
}

typedef struct {
    char name[64];
    ply_type type;
    ply_type count_type; // PLY_NO_TYPE unless it is a list
} ply_property;

enum { MOST_PLY_PROPERTIES = 256 };

typedef struct {
    char name[64];
    uint64_t count;
    size_t property_count;
    ply_property properties[MOST_PLY_PROPERTIES];
} ply_element;

typedef struct {
    bool text, big_endian;
    GArray *elements;    // of ply_element
    GPtrArray *textures; // their names
    const char *data;
} ply_header;

// After either outcome, ply_header_free must be called.
bool ply_header_read(ply_header *header, const mesh_reading *state);
void ply_header_free(ply_header *header);

// The place of the first property that has one of the names, which have spaces between them; or -1.
int ply_find(const ply_element *element, const char *names, bool is_list);
