#include "jobs/run/cells.h"

typedef struct {
    const dataset *data;
    const indexed_file *file;
    const indexed_cell *cell;
} cell_place;

static void unpack_rows(const cell_place *place, const cell_piece *piece, const uint8_t *rows,
                        const stp_points *out, size_t first) {
    const dataset *data = place->data;
    const size_t bytes = data->row_bytes;
    for (int axis = 0; axis < 3; axis++) {
        const metric_axis metric = workshop_axis(data->shop, &place->file->source->layout, axis);
        double *values = (double *)(axis == 0 ? out->x : axis == 1 ? out->y : out->z) + first;
        for (size_t i = 0; i < piece->count; i++)
            values[i] =
                metres_of(&metric, (int32_t)load_u32(rows + i * bytes + (size_t)axis * sizeof(int32_t)));
    }
    const uint64_t first_id = place->file->first_id + place->file->runs[piece->run].first_record;
    for (size_t i = 0; i < piece->count; i++)
        ((uint64_t *)out->ids)[first + i] = first_id + load_u16(rows + i * bytes + ROW_PLACE);
    for (const row_field *each = data->fields; each < data->fields + data->field_count; each++)
        for (size_t i = 0; i < piece->count; i++)
            out->fields[each->slot][first + i] = row_value(rows + i * bytes, each);
}

static void *load_cell(void *user, size_t *bytes) {
    const cell_place *place = user;
    const dataset *data = place->data;
    const size_t count = place->cell->count;
    *bytes = sizeof(stp_points) + count * sizeof(double) * (4 + data->field_count);
    g_autofree stp_points *out = g_try_malloc(*bytes);
    g_autofree uint8_t *buffer = g_try_malloc(MIN(count, MAX_RUN_POINTS) * data->row_bytes);
    if (!out || !buffer) {
        workshop_fail_with(data->shop, STP_ERROR_MEMORY, "%s: not enough memory", place->file->source->name);
        return NULL;
    }
    double *columns = (double *)(out + 1);
    *out = (stp_points){count, columns, columns + count, columns + 2 * count,
                        .ids = (uint64_t *)(void *)(columns + 3 * count)};
    memcpy(out->min, place->cell->bounds.min, sizeof out->min);
    memcpy(out->max, place->cell->bounds.max, sizeof out->max);
    for (size_t i = 0; i < data->field_count; i++)
        out->fields[data->fields[i].slot] = columns + (4 + i) * count;
    for (size_t i = 0, first = 0; i < place->cell->pieces->len; i++) {
        const cell_piece *piece = &g_array_index(place->cell->pieces, cell_piece, i);
        stp_error error;
        const uint8_t *rows =
            spill_read(&data->shop->spills, &place->file->runs[piece->run].rows,
                       piece->first * data->row_bytes, piece->count * data->row_bytes, buffer, &error);
        if (!rows) {
            workshop_fail(data->shop, &error);
            return NULL;
        }
        unpack_rows(place, piece, rows, out, first);
        first += piece->count;
    }
    return g_steal_pointer(&out);
}

const stp_points *cell_points(const dataset *data, const indexed_file *file, uint32_t cell,
                              memo_entry **hold) {
    return memo_get(&data->shop->made, (memo_key){data->owner, MEMO_POINTS, {file - data->files, cell}},
                    (memo_maker){load_cell, g_free, &(cell_place){data, file, &file->cells[cell]}}, hold);
}

bool list_cells(dataset *data, const box *bounds, GArray *nearby) {
    if (!dataset_need_around(data, bounds))
        return false;
    g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const indexed_file *file = data->files; file < data->files + data->file_count; file++) {
        if (!boxes_meet(&file->bounds, bounds))
            continue;
        space_cells_in(&file->space, bounds, g_array_set_size(reached, 0));
        for (size_t i = 0; i < reached->len; i++) {
            const uint32_t index = g_array_index(reached, uint32_t, i);
            if (file->cells[index].count > 0 && boxes_meet(&file->cells[index].bounds, bounds))
                g_array_append_vals(nearby, &(nearby_cell){file->cells[index].bounds, file, .index = index},
                                    1);
        }
    }
    return true;
}
