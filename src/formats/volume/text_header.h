// The headers of NRRD and MetaImage: lines of a key and a value, and then the voxels or the names of their
// files. Messages never quote a value, since it may be about a patient.
#pragma once

#include "formats/volume/stored_voxels.h"

enum { MOST_HEADER_AXES = 16 };

typedef enum { HEADER_NRRD, HEADER_METAIMAGE } header_dialect;

typedef struct {
    volume_reading *state;
    GHashTable *fields;
    GPtrArray *listed; // the lines after "LIST"
    uint64_t end;
} text_header;

// After either outcome, header_clear must be called.
bool header_read(text_header *header, volume_reading *state, header_dialect dialect);
void header_clear(text_header *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(text_header, header_clear)

// `keys` lists a field's spellings as is_one_of takes them, the best first. NULL if it is absent.
const char *header_text(const text_header *header, const char *keys);

// A field's words, without quotes, or NULL. A vector in brackets is one word. Free them with g_strfreev.
char **header_words(const text_header *header, const char *keys);

// Exactly `count` of them, between spaces, commas or brackets.
bool parse_number_list(const char *text, size_t count, double *out);

// These leave `out` as it is where the field is absent, and fail where it is malformed.
bool header_numbers(const text_header *header, const char *keys, size_t count, double *out);
bool header_integers(const text_header *header, const char *keys, size_t count, int64_t least, int64_t *out);

// The number of axes and their sizes, which must be there.
bool header_sizes(const text_header *header, const char *count_key, const char *sizes_key, size_t *count,
                  int64_t sizes[MOST_HEADER_AXES]);

// `names` has the spellings of each type.
bool header_type(const text_header *header, const char *key, const char *const names[TYPE_COUNT],
                 value_type *out);

// Reads the voxels from the files that `data_files` stands for: a name, "LIST", or a pattern with its first
// number, last number and step. With NULL, they follow the header.
bool header_read_voxels(const text_header *header, const char *data_files, const stored_voxels *stored);

// 0 for a unit that is not known.
double millimetres_in(const char *unit);
