#include "jobs/run/results.h"

value_type declared_type(const stp_field_use *use) {
    value_type type = 0;
    while (type < TYPE_COUNT && strcmp(value_type_name(type), use->type ? use->type : "f32") != 0)
        type++;
    return type;
}

static bool needs_doubles(value_type type) {
    return value_size(type) > 2 && type != TYPE_F32;
}

bool result_layout_init(result_layout *layout, workshop *shop, const stp_algorithm *algorithm,
                        stp_source *const *sources, size_t count) {
    *layout = (result_layout){algorithm->fields, .bytes = RESULT_FIELDS,
                              .drops = algorithm->effects & STP_DROPS_POINTS};
    for (const stp_field_use *use = algorithm->fields; use && use->name; use++) {
        if (!(use->use & (STP_WRITE | STP_TEMPORARY)))
            continue;
        if (declared_type(use) == TYPE_COUNT)
            return workshop_fail_with(shop, STP_ERROR_FORMAT,
                                      "%s: its field \"%s\" has the unknown type \"%s\"", algorithm->name,
                                      use->name, use->type);
        row_field added = {use->name, (size_t)(use - algorithm->fields), (unsigned)layout->bytes,
                           needs_doubles(declared_type(use))};
        for (size_t i = 0; i < count; i++) {
            const field *found = schema_find(&sources[i]->layout, use->name);
            added.wide |= found && (needs_doubles(found->type) || found->scale != 1 || found->offset != 0);
        }
        layout->fields[layout->field_count++] = added;
        layout->bytes += added.wide ? sizeof(double) : sizeof(float);
    }
    return true;
}

bool results_create(file_results *results, workshop *shop, const result_layout *layout,
                    const indexed_file *file) {
    *results = (file_results){g_new0(spill, file->run_count + 1), file->run_count};
    stp_error error;
    for (size_t i = 0; i < file->run_count; i++)
        if (!spill_create(&shop->spills, file->runs[i].count * layout->bytes, &results->runs[i], &error))
            return workshop_fail(shop, &error);
    return true;
}

void results_free(file_results *results, workshop *shop) {
    for (size_t i = 0; i < results->run_count; i++)
        spill_free(&shop->spills, &results->runs[i]);
    g_free(results->runs);
    *results = (file_results){0};
}

bool results_load(const file_results *results, workshop *shop, const result_layout *layout,
                  const indexed_cell *cell, stp_tile *tile, uint8_t *buffer) {
    for (size_t index = 0, first = 0; index < cell->pieces->len; index++) {
        const cell_piece *piece = &g_array_index(cell->pieces, cell_piece, index);
        stp_error error;
        const uint8_t *rows =
            spill_read(&shop->spills, &results->runs[piece->run], piece->first * layout->bytes,
                       piece->count * layout->bytes, buffer, &error);
        if (!rows)
            return workshop_fail(shop, &error);
        for (size_t i = 0; tile->drop && i < piece->count; i++)
            tile->drop[first + i] = rows[i * layout->bytes + RESULT_DROP];
        for (const row_field *each = layout->fields; each < layout->fields + layout->field_count; each++)
            for (size_t i = 0; i < piece->count; i++)
                tile->points.fields[each->slot][first + i] = row_value(rows + i * layout->bytes, each);
        first += piece->count;
    }
    return true;
}

bool results_store(const file_results *results, workshop *shop, const result_layout *layout,
                   const indexed_file *file, const indexed_cell *cell, const stp_tile *tile,
                   uint8_t *buffer) {
    for (size_t index = 0, first = 0; index < cell->pieces->len; index++) {
        const cell_piece *piece = &g_array_index(cell->pieces, cell_piece, index);
        const uint64_t first_id = file->first_id + file->runs[piece->run].first_record;
        for (size_t i = 0; i < piece->count; i++) {
            store_u16(buffer + i * layout->bytes, (uint16_t)(tile->points.ids[first + i] - first_id));
            buffer[i * layout->bytes + RESULT_DROP] = tile->drop && tile->drop[first + i];
        }
        for (const row_field *each = layout->fields; each < layout->fields + layout->field_count; each++)
            for (size_t i = 0; i < piece->count; i++)
                store_row_value(buffer + i * layout->bytes, each, tile->points.fields[each->slot][first + i]);
        stp_error error;
        if (!spill_write(&shop->spills, &results->runs[piece->run], piece->first * layout->bytes, buffer,
                         piece->count * layout->bytes, &error))
            return workshop_fail(shop, &error);
        first += piece->count;
    }
    return true;
}
