// The hierarchy of a COPC file: where each chunk lies, and how fine a sample it completes.
#include "formats/las/copc.h"
#include "formats/las/las.h"

#include <stdlib.h>

enum { LARGEST_HIERARCHY = 256 << 20 };

typedef struct node {
    copc_key key;      // first, to be searched by
    source_part *part; // NULL if it has no points of its own
    struct node *parent;
    double own, below, above; // points in the node, in its descendants, and in its box from its ancestors
    double children_own;
} node;

static int compare_positions(const void *position, const void *chunk) {
    uint64_t wanted = *(const uint64_t *)position, found = ((const laz_table_entry *)chunk)->position;
    return (wanted > found) - (wanted < found);
}

static bool key_is_sound(const copc_key *key) {
    return key->depth >= 0 && key->depth <= COPC_DEEPEST &&
           ((uint32_t)(key->cell[0] | key->cell[1] | key->cell[2]) >> key->depth) == 0;
}

// The record holds nothing but pages, so their entries can be taken as they come, without following the
// links between them, which might go round in circles. Returns 0 unless each chunk has exactly one node.
static size_t collect_nodes(const las_source *las, const copc_entry *entries, size_t count, node *nodes) {
    size_t found = 0, with_points = 0;
    g_autofree bool *claimed = g_new0(bool, las->base.part_count);
    for (const copc_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->points < 0)
            continue;
        if (!key_is_sound(&entry->key))
            return 0;
        node *added = &nodes[found++];
        *added = (node){.key = entry->key, .own = entry->points};
        if (entry->points == 0)
            continue;
        const laz_table_entry *chunk =
            bsearch(&entry->position, las->chunks, las->base.part_count, sizeof *chunk, compare_positions);
        if (!chunk || chunk->points != (uint64_t)entry->points || claimed[chunk - las->chunks])
            return 0;
        claimed[chunk - las->chunks] = true;
        added->part = &las->base.parts[chunk - las->chunks];
        with_points++;
    }
    return with_points == las->base.part_count ? found : 0;
}

// Each level is an even sample, so a node's ancestors lie among its siblings about as their own points do.
static void share_out_detail(node *nodes, size_t count) {
    qsort(nodes, count, sizeof *nodes, copc_compare_keys);
    for (node *child = nodes + count; child-- > nodes;) {
        for (copc_key key = child->key; !child->parent && key.depth > 0;) {
            key = copc_parent(key);
            child->parent = bsearch(&key, nodes, count, sizeof *nodes, copc_compare_keys);
        }
        if (child->parent) {
            child->parent->below += child->own + child->below;
            child->parent->children_own += child->own;
        }
    }
    for (node *child = nodes; child < nodes + count; child++) {
        if (child->parent && child->own > 0)
            child->above =
                (child->parent->above + child->parent->own) * child->own / child->parent->children_own;
        double all = child->above + child->own + child->below;
        if (child->part) {
            child->part->detail[0] = (float)(child->above / all);
            child->part->detail[1] = (float)((child->above + child->own) / all);
        }
    }
}

static box node_box(const copc_info *info, const copc_key *key) {
    box bounds;
    double side = ldexp(2 * info->half_size, -key->depth);
    for (int axis = 0; axis < 3; axis++) {
        bounds.min[axis] = info->center[axis] - info->half_size + key->cell[axis] * side;
        bounds.max[axis] = bounds.min[axis] + side;
    }
    return bounds;
}

bool copc_read_hierarchy(las_source *las, stp_error *error) {
    const metadata_record *described = las_find_record(las, "copc", COPC_INFO_RECORD),
                          *pages = las_find_record(las, "copc", COPC_HIERARCHY_RECORD);
    if (!described || !pages || described->bytes != sizeof(copc_info) || pages->bytes > LARGEST_HIERARCHY ||
        las->base.points == 0)
        return true;
    size_t count = pages->bytes / sizeof(copc_entry);
    copc_info info;
    g_autofree copc_entry *entries = g_try_new(copc_entry, count);
    g_autofree node *nodes = g_try_new(node, count);
    if (!entries || !nodes)
        return true;
    if (!byte_source_read(&las->bytes, described->position, sizeof info, &info, error) ||
        !byte_source_read(&las->bytes, pages->position, count * sizeof *entries, entries, error))
        return false;
    count = info.half_size > 0 && isfinite(vector_length(info.center) + info.half_size)
                ? collect_nodes(las, entries, count, nodes)
                : 0;
    if (count == 0)
        return true;
    share_out_detail(nodes, count);
    for (const node *each = nodes; each < nodes + count; each++) {
        if (each->part) {
            each->part->bounds = node_box(&info, &each->key);
            each->part->depth = each->key.depth;
        }
    }
    las->base.has_hierarchy = true;
    return true;
}
