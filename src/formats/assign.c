// What the user says files are in.
#include "base/context.h"
#include "data/source.h"

// Adds the names of the files at `path` to both sets, and drops a set at the first file that states nothing.
static void survey_claims(stp_context *context, const char *path, GHashTable **with_crs,
                          GHashTable **with_unit) {
    g_auto(GStrv) files = stp_list_files(path, NULL);
    for (char **file = files; file && *file && (*with_crs || *with_unit); file++) {
        stp_source *source =
            stp_source_open(context, *file, NULL, NULL); // failures show when it is opened for use
        if (!source)
            continue;
        source_crs(source);
        GHashTable **sets[] = {with_crs, with_unit};
        const bool states[] = {source->own_crs, source->own_height_unit};
        for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
            if (!states[i] && source->points > 0)
                g_clear_pointer(sets[i], g_hash_table_unref);
            if (*sets[i])
                g_hash_table_add(*sets[i], g_strdup(source->name));
        }
        stp_source_close(source);
    }
}

bool stp_context_assign(stp_context *context, const char *crs_text, const char *height_unit,
                        char *const *paths, stp_error *error) {
    crs trial = {0};
    bool known = (!crs_text || crs_from_user(&trial, crs_text, error)) &&
                 (!height_unit || crs_unit_from_user(&trial.vertical, height_unit, error));
    crs_free(&trial);
    if (!known)
        return false;
    GHashTable *with_crs = crs_text ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
    GHashTable *with_unit = height_unit ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
    for (; paths && *paths && (with_crs || with_unit); paths++)
        survey_claims(context, *paths, &with_crs, &with_unit);
    if (crs_text)
        context->crs = (assignment){g_strdup(crs_text), with_crs};
    if (height_unit)
        context->height_unit = (assignment){g_strdup(height_unit), with_unit};
    return true;
}
