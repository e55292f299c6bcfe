// COPC: the points are sorted along the cube's Z-order curve and taken out in buckets. A node holds the
// first point of each of its 128 x 128 x 128 cells that no coarser node has one in, and a leaf holds all
// that are left. The nodes above the buckets collect their points as the buckets go by.
#include "formats/las/copc.h"
#include "formats/las/writer.h"

#include "data/octree.h"

#include <stdlib.h>

enum { GRID_DEPTH = 7, LEAF_POINTS = 65536, MOST_GROUP_POINTS = 1 << 19 };

// A node's points, as records.
typedef struct {
    octree_cell cell;
    const uint8_t *records;
    size_t count;
} finished_node;

typedef struct {
    octree_cell cell;
    GByteArray *records;
} open_node;

typedef struct {
    const stp_source *source;
    octree tree;

    pthread_mutex_t file_lock; // for these two
    las_container container;
    GArray *entries; // of copc_entry

    pthread_mutex_t turn_lock;
    pthread_cond_t turn_changed;
    size_t turn; // the bucket that may add to the upper nodes
    open_node upper[OCTREE_DEPTH];
} copc_job;

static copc_key key_of_cell(octree_cell cell) {
    return (copc_key){cell.depth, {cell_index(cell, 0), cell_index(cell, 1), cell_index(cell, 2)}};
}

static bool write_group(copc_job *job, const finished_node *nodes, int count, arena *scratch,
                        stp_error *error) {
    const schema *layout = &job->source->layout;
    laz_group group = {.layout = &job->container.compression, .count = count};
    las_totals totals = {0};
    arena_reset(scratch);
    for (int i = 0; i < count; i++) {
        void **columns = take_columns(layout, NULL, nodes[i].count, scratch);
        group.chunks[i] = (laz_chunk){.columns = laz_byte_columns(layout, columns, scratch),
                                      .count = (uint32_t)nodes[i].count};
        if (!group.chunks[i].columns)
            return FAIL_MEMORY(error, job->source->name);
        schema_split(layout, nodes[i].records, nodes[i].count, columns);
        las_totals_count(&totals, layout, columns, nodes[i].count);
    }
    if (!laz_encode(&group, scratch))
        return FAIL_MEMORY(error, job->source->name);
    pthread_mutex_lock(&job->file_lock);
    for (int i = 0; i < count; i++) {
        const laz_chunk *chunk = &group.chunks[i];
        copc_entry entry = {key_of_cell(nodes[i].cell), job->container.output.size + chunk->position,
                            (int32_t)chunk->size, (int32_t)chunk->count};
        g_array_append_val(job->entries, entry);
    }
    las_totals_add(&job->container.totals, &totals);
    bool written = las_container_add_chunks(&job->container, &group, error);
    pthread_mutex_unlock(&job->file_lock);
    return written;
}

static int larger_first(const void *a, const void *b) {
    size_t first = ((const finished_node *)a)->count, second = ((const finished_node *)b)->count;
    return (first < second) - (first > second);
}

// Nodes of about the same size share a group, so that few lanes idle.
static bool write_nodes(copc_job *job, GArray *finished, stp_error *error) {
    g_array_sort(finished, larger_first);
    const finished_node *nodes = (const finished_node *)(void *)finished->data;
    size_t most_points = MIN(MOST_GROUP_POINTS,
                             LAZ_MOST_GROUP_BYTES / 2 / (4 * (size_t)job->source->layout.record_bytes + 320));
    arena scratch = {0};
    bool written = true;
    for (size_t first = 0, end; written && first < finished->len; first = end) {
        size_t points = nodes[first].count, lanes = (size_t)laz_group_size(finished->len - first);
        for (end = first + 1; end < first + lanes && points + nodes[end].count <= most_points; end++)
            points += nodes[end].count;
        end = points > 2 * nodes[first].count ? end : first + 1;
        written = write_group(job, nodes + first, (int)(end - first), &scratch, error);
    }
    arena_free(&scratch);
    return written;
}

typedef struct {
    const copc_job *job;
    const sorted_points *points;
    uint8_t *depths;  // of the node that samples each item
    keyed *members;   // room for any node's
    uint8_t *records; // where the next node's go
    GArray *finished; // of finished_node
} bucket_work;

// An item is the first of its cell at every depth past the one to which it agrees with the item before it.
static void find_depths(const bucket_work *work, int bucket_depth) {
    const keyed *items = work->points->items;
    for (size_t i = 0; i < work->points->count; i++) {
        uint64_t differing = i > 0 ? items[i].key ^ items[i - 1].key : 0;
        int own_cell = i == 0      ? bucket_depth
                       : differing ? (__builtin_clzll(differing) - 1) / 3 + 1
                                   : OCTREE_DEPTH + GRID_DEPTH;
        work->depths[i] = (uint8_t)MAX(own_cell - GRID_DEPTH, 0);
    }
}

// The items whose depth lies in a range, in the order of the source, which compresses far better.
static finished_node take_node(bucket_work *work, octree_cell cell, size_t first, size_t end, int deepest) {
    const sorted_points *points = work->points;
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        work->members[count].index = points->items[i].index;
        count += (work->depths[i] >= cell.depth) & (work->depths[i] <= deepest);
    }
    for (size_t i = 0; i < count; i++)
        work->members[i].key = points->records[work->members[i].index];
    sort_keyed(work->members, points->spare, count);
    point_sort_gather(&work->job->tree.sort, points, work->members, count, work->records);
    finished_node node = {cell, work->records, count};
    work->records += count * work->job->source->layout.record_bytes;
    return node;
}

static void build_subtree(bucket_work *work, int depth, size_t first, size_t end) {
    const keyed *items = work->points->items;
    size_t left = 0;
    for (size_t i = first; i < end; i++)
        left += work->depths[i] >= depth;
    bool leaf = left <= LEAF_POINTS || depth == OCTREE_DEPTH;
    finished_node node =
        take_node(work, cell_holding(items[first].key, depth), first, end, leaf ? OCTREE_DEPTH : depth);
    if (node.count > 0)
        g_array_append_val(work->finished, node);
    for (size_t taken; !leaf && first < end; first += taken) {
        taken = items_in_first_cell(items + first, end - first, depth + 1);
        build_subtree(work, depth + 1, first, first + taken);
    }
}

// Moves an upper node to `finished`, and its records to `owners`.
static void close_upper_node(copc_job *job, int depth, GArray *finished, GPtrArray *owners) {
    open_node *node = &job->upper[depth];
    if (!node->records)
        return;
    g_array_append_vals(finished,
                        &(finished_node){node->cell, node->records->data,
                                         node->records->len / job->source->layout.record_bytes},
                        1);
    g_ptr_array_add(owners, g_steal_pointer(&node->records));
}

static void add_to_upper_nodes(copc_job *job, size_t bucket, const finished_node *shares, int depths,
                               GArray *finished, GPtrArray *owners) {
    pthread_mutex_lock(&job->turn_lock);
    while (job->turn != bucket)
        pthread_cond_wait(&job->turn_changed, &job->turn_lock);
    for (int depth = 0; depth < depths; depth++) {
        open_node *node = &job->upper[depth];
        if (shares[depth].count == 0)
            continue;
        if (node->cell.first_key != shares[depth].cell.first_key)
            close_upper_node(job, depth, finished, owners);
        if (!node->records)
            *node = (open_node){shares[depth].cell, g_byte_array_new()};
        g_byte_array_append(node->records, shares[depth].records,
                            (guint)(shares[depth].count * job->source->layout.record_bytes));
    }
    job->turn++;
    pthread_cond_broadcast(&job->turn_changed);
    pthread_mutex_unlock(&job->turn_lock);
}

static bool write_bucket(void *user, size_t bucket, sorted_points *points, arena *scratch, stp_error *error) {
    copc_job *job = user;
    octree_cell cell = g_array_index(job->tree.buckets, octree_cell, bucket);
    g_autoptr(GArray) finished = g_array_new(FALSE, FALSE, sizeof(finished_node));
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    bucket_work work = {job,
                        points,
                        arena_take(scratch, points->count),
                        arena_take(scratch, (points->count + 1) * sizeof(keyed)),
                        arena_take(scratch, points->count * job->source->layout.record_bytes),
                        finished};
    bool has_room = work.depths && work.members && work.records, has_work = has_room && points->count > 0;
    finished_node shares[OCTREE_DEPTH];
    if (has_work)
        find_depths(&work, cell.depth);
    for (int depth = 0; has_work && depth < cell.depth; depth++)
        shares[depth] = take_node(&work, cell_holding(cell.first_key, depth), 0, points->count, depth);
    add_to_upper_nodes(job, bucket, shares, has_work ? cell.depth : 0, finished, owners);
    if (has_work)
        build_subtree(&work, cell.depth, 0, points->count);
    return has_room ? write_nodes(job, finished, error) : FAIL_MEMORY(error, job->source->name);
}

static bool write_last_nodes(copc_job *job, stp_error *error) {
    g_autoptr(GArray) finished = g_array_new(FALSE, FALSE, sizeof(finished_node));
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    for (int depth = 0; depth < OCTREE_DEPTH; depth++)
        close_upper_node(job, depth, finished, owners);
    return write_nodes(job, finished, error);
}

// Readers walk down from the root, so every ancestor has an entry, if only for no points.
static void complete_hierarchy(GArray *entries) {
    g_autoptr(GTree) known = g_tree_new(copc_compare_keys);
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_free);
    g_autofree copc_entry *real = g_memdup2(entries->data, entries->len * sizeof *real);
    size_t count = entries->len;
    for (size_t i = 0; i < count; i++)
        g_tree_insert(known, &real[i].key, &real[i]);
    for (size_t i = 0; i < count; i++) {
        for (copc_key key = copc_parent(real[i].key); key.depth >= 0 && !g_tree_lookup(known, &key);
             key = copc_parent(key)) {
            copc_key *kept = g_memdup2(&key, sizeof key);
            g_ptr_array_add(added, kept);
            g_tree_insert(known, kept, kept);
            g_array_append_vals(entries, &(copc_entry){.key = key}, 1);
        }
    }
    if (count == 0)
        g_array_append_vals(entries, &(copc_entry){0}, 1);
    g_array_sort(entries, copc_compare_keys);
}

static bool finish_file(copc_job *job, stp_error *error) {
    las_container *container = &job->container;
    complete_hierarchy(job->entries);
    size_t size = job->entries->len * sizeof(copc_entry);
    las_record hierarchy =
        las_record_make("copc", COPC_HIERARCHY_RECORD, "COPC hierarchy", job->entries->data, size, true);
    bool finished = las_container_finish(container, &hierarchy, error);
    g_bytes_unref(hierarchy.made);
    const double *times = container->totals.times;
    copc_info info = {
        .half_size = job->tree.side / 2,
        .spacing = job->tree.side / (1 << GRID_DEPTH),
        .root_page_position = load_u64(container->header + LAS_EVLR_POSITION) + EVLR_HEAD,
        .root_page_bytes = size,
        .time_range = {times[0] <= times[1] ? times[0] : 0, times[0] <= times[1] ? times[1] : 0}};
    for (int axis = 0; axis < 3; axis++)
        info.center[axis] = job->tree.corner[axis] + info.half_size;
    return finished &&
           output_overwrite(&container->output, las_header_size(4) + VLR_HEAD, &info, sizeof info, error) &&
           output_commit(&container->output, error);
}

bool copc_write(stp_source *source, const las_request *request, uint64_t *written, stp_error *error) {
    copc_job job = {.source = source,
                    .file_lock = PTHREAD_MUTEX_INITIALIZER,
                    .entries = g_array_new(FALSE, FALSE, sizeof(copc_entry)),
                    .turn_lock = PTHREAD_MUTEX_INITIALIZER,
                    .turn_changed = PTHREAD_COND_INITIALIZER};
    g_autofree char *folder = g_path_get_dirname(request->path);
    las_record info =
        las_record_make("copc", COPC_INFO_RECORD, "COPC info", &(copc_info){0}, sizeof(copc_info), false);
    progress_stage stage;
    sort_request sort = {.memory_bytes = request->memory_bytes,
                         .last_resort = folder,
                         .progress = progress_stage_begin(&stage, request->progress, 0, 0.5)};
    bool done = las_container_open(&job.container, request, &source->layout, &info, error) &&
                octree_sort(&job.tree, source, 1, &sort, error) &&
                octree_visit(&job.tree, source->context, write_bucket, &job,
                             progress_stage_begin(&stage, request->progress, 0.5, 1), error) &&
                write_last_nodes(&job, error) && finish_file(&job, error);
    *written = job.container.totals.points;
    for (int depth = 0; depth < OCTREE_DEPTH; depth++)
        g_clear_pointer(&job.upper[depth].records, g_byte_array_unref);
    g_bytes_unref(info.made);
    g_array_unref(job.entries);
    octree_free(&job.tree);
    las_container_close(&job.container);
    return done;
}
