// What the window knows of an algorithm: the description that `stippel run --json` gives.
#pragma once

#include "stippel/algorithm.h"

#include <glib.h>

// Its strings are interned, so it can be copied freely.
typedef struct {
    const char *name, *summary;
    const char *path;    // of a plug-in, or NULL
    const char *problem; // why that plug-in cannot run, or NULL
    const char *color;   // the written field that shows its result best, or NULL
    bool takes_reference, needs_reference;
    unsigned effects;
    stp_parameter parameters[STP_MOST_PARAMETERS + 1]; // they end with one whose name is NULL
} algorithm_entry;

// Of algorithm_entry. It is empty if the text is no such description.
GArray *algorithm_entries_parse(const char *text);

algorithm_entry algorithm_entry_broken(const char *path, const char *problem);

// What `stippel run` takes for it.
const char *algorithm_word(const algorithm_entry *entry);

typedef struct {
    const char *extension;
    enum { PRODUCT_REPLACES_LAYER, PRODUCT_ADDS_LAYER, PRODUCT_IS_ONLY_A_FILE } use;
} algorithm_product;

algorithm_product algorithm_product_of(const algorithm_entry *entry);

// "min-neighbors" becomes "Min neighbors". Free it with g_free.
char *readable_name(const char *name);
