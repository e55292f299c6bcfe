#include "jobs/run/held_source.h"

#include "base/bulk.h"

typedef struct {
    stp_source base;
    _Atomic int64_t *room;
    char *_Atomic *parts; // the columns of each, back to back; or NULL
} held_source;

typedef struct {
    held_source *source;
    const read_request *request;
} holding;

static size_t part_bytes(const stp_source *source, size_t part) {
    return source->parts[part].count * source->layout.record_bytes;
}

static char *column_at(const stp_source *source, char *held, size_t part, size_t column) {
    return held + source->parts[part].count * source->layout.columns[column].offset;
}

static void give_up(held_source *source, char *held, size_t part) {
    *source->room += (int64_t)part_bytes(&source->base, part);
    bulk_free(held, part_bytes(&source->base, part));
}

// Only a part that comes as one run is kept, which is nearly every one.
static bool keep_run(void *user, const point_run *run, stp_error *error) {
    holding *job = user;
    held_source *source = job->source;
    const stp_source *base = &source->base;
    const size_t bytes = part_bytes(base, run->part);
    char *held = atomic_fetch_sub(source->room, (int64_t)bytes) >= (int64_t)bytes &&
                         run->count == base->parts[run->part].count
                     ? bulk_allocate(bytes)
                     : NULL,
         *none = NULL;
    for (size_t i = 0; held && i < base->layout.column_count; i++)
        memcpy(column_at(base, held, run->part, i), run->columns[i],
               (size_t)run->count * base->layout.columns[i].size);
    if (!held || !atomic_compare_exchange_strong(&source->parts[run->part], &none, held))
        give_up(source, held, run->part);
    return job->request->receive(job->request->user, run, error);
}

static bool deliver_held(const held_source *source, size_t part, const read_request *request,
                         stp_error *error) {
    const stp_source *base = &source->base;
    const size_t count = base->parts[part].count;
    arena_reset(request->scratch);
    void **columns = take_columns(&base->layout, request->columns, count + 16, request->scratch);
    for (size_t i = 0; columns && i < base->layout.column_count; i++)
        if (columns[i])
            memcpy(columns[i], column_at(base, source->parts[part], part, i),
                   count * base->layout.columns[i].size);
    return columns ? source_deliver(base, part, 0, columns, count, request, error)
                   : FAIL_MEMORY(error, base->name);
}

static bool read_parts(stp_source *base, const size_t *parts, size_t count, const read_request *request,
                       stp_error *error) {
    held_source *source = (held_source *)base;
    for (size_t first = 0, end; first < count; first = end) {
        end = first + 1;
        if (source->parts[parts[first]]) {
            if (!deliver_held(source, parts[first], request, error))
                return false;
            continue;
        }
        while (end < count && !source->parts[parts[end]])
            end++;
        holding job = {source, request};
        const read_request keeping = {NULL, request->scratch, keep_run, &job};
        if (!source_read(base->inner, parts + first, end - first,
                         *source->room >= (int64_t)part_bytes(base, parts[first]) ? &keeping : request,
                         error))
            return false;
    }
    return true;
}

void held_source_forget(stp_source *base) {
    held_source *source = (held_source *)base;
    for (size_t part = 0; part < base->part_count; part++)
        if (source->parts[part])
            give_up(source, atomic_exchange(&source->parts[part], NULL), part);
}

static void free_held(stp_source *base) {
    g_free((void *)((held_source *)base)->parts);
    g_free(base);
}

stp_source *held_source_create(stp_source *inner, _Atomic int64_t *room) {
    static const source_methods METHODS = {read_parts, NULL, NULL, free_held};
    held_source *source = g_new(held_source, 1);
    source_init_around(&source->base, &METHODS, inner);
    source->room = room;
    source->parts = g_malloc0_n(inner->part_count, sizeof *source->parts);
    return &source->base;
}
