#include "formats/volume/reading.h"

#include "base/endian.h"
#include "base/http.h"

#include <stdatomic.h>

void reading_set_error(volume_reading *state, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(state->error, STP_ERROR_FORMAT, "%s: %s", state->volume->name, cause);
}

bool reading_advance(volume_reading *state, double share, stp_error *error) {
    pthread_mutex_lock(&state->lock);
    state->fraction = fmin(state->fraction + share, 1);
    bool going_on = progress_report(state->progress, state->fraction, error);
    pthread_mutex_unlock(&state->lock);
    return going_on;
}

typedef struct {
    volume_reading *state;
    reading_task *task;
    void *job;
    atomic_size_t first_failed;
} task_run;

static void run_task(void *argument, size_t index, int worker) {
    task_run *run = argument;
    stp_error error;
    if (index > run->first_failed || run->task(run->job, index, worker, &error))
        return;
    pthread_mutex_lock(&run->state->lock);
    if (index < run->first_failed) {
        run->first_failed = index;
        error_pass(run->state->error, &error);
    }
    pthread_mutex_unlock(&run->state->lock);
}

bool reading_run(volume_reading *state, size_t count, reading_task *task, void *job) {
    task_run run = {state, task, job, SIZE_MAX};
    pool_run(state->context->workers, count, run_task, &run);
    return run.first_failed == SIZE_MAX;
}

char *reading_companion(const volume_reading *state, const char *name) {
    if (http_is_url(state->path)) {
        g_autofree char *near = g_strconcat("./", name, NULL), // never another server
            *escaped = g_uri_escape_string(near, "/", TRUE);
        char *url = g_uri_resolve_relative(state->path, escaped, G_URI_FLAGS_ENCODED, NULL);
        return url ? url : g_strconcat(state->path, "/../", escaped, NULL);
    }
    g_autofree char *folder = g_path_get_dirname(state->path);
    if (g_path_is_absolute(name) || (strcmp(folder, ".") == 0 && !http_is_url(name)))
        return g_strdup(name);
    return g_build_filename(folder, name, NULL);
}

bool name_ends_with(const char *path, const char *ending) {
    size_t length = http_is_url(path) ? strcspn(path, "?#") : strlen(path), size = strlen(ending);
    return length >= size && g_ascii_strncasecmp(path + length - size, ending, size) == 0;
}

char *plain_word(const char *text, size_t length) {
    char *word = g_ascii_strdown(text, (gssize)length), *to = word;
    for (const char *from = word; *from; from++)
        if (!g_ascii_isspace(*from))
            *to++ = *from;
    *to = '\0';
    return word;
}

bool is_one_of(const char *word, const char *choices) {
    g_autofree char *plain = word ? plain_word(word, strlen(word)) : NULL,
                    *all = plain_word(choices, strlen(choices));
    g_auto(GStrv) each = g_strsplit(all, "|", -1);
    return plain && g_strv_contains((const char *const *)each, plain);
}

void lps_to_ras(affine *map) {
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 4; column++)
            map->rows[row][column] = 0 - map->rows[row][column]; // which never gives -0
}

void swap_bytes(void *values, size_t count, size_t size) {
    uint8_t *bytes = values;
    for (size_t i = 0; size == 2 && i < count; i++)
        store_u16(bytes + 2 * i, __builtin_bswap16(load_u16(bytes + 2 * i)));
    for (size_t i = 0; size == 4 && i < count; i++)
        store_u32(bytes + 4 * i, __builtin_bswap32(load_u32(bytes + 4 * i)));
    for (size_t i = 0; size == 8 && i < count; i++)
        store_u64(bytes + 8 * i, __builtin_bswap64(load_u64(bytes + 8 * i)));
}
