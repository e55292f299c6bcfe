#include "formats/las/writer.h"

#include "data/column_kernels.h"

void las_totals_count(las_totals *totals, const schema *layout, void *const *columns, size_t count) {
    las_totals found = {.points = count,
                        .bounds = run_bounds(&(point_run){.count = (uint32_t)count, .columns = columns}),
                        .times = {INFINITY, -INFINITY}};
    const field *returns = schema_find(layout, "return_number"), *time = schema_find(layout, "gps_time");
    count_values(returns, columns[returns->column], count, found.by_return);
    if (time)
        SIMD_CHOOSE(column_kernel_table)->widen_range(time, columns[time->column], count, found.times);
    las_totals_add(totals, &found);
}

void las_totals_add(las_totals *totals, const las_totals *more) {
    if (totals->points == 0 || more->points == 0) {
        *totals = totals->points == 0 ? *more : *totals;
        return;
    }
    totals->points += more->points;
    for (size_t i = 0; i < STP_RETURN_COUNT; i++)
        totals->by_return[i] += more->by_return[i];
    integer_box_join(&totals->bounds, &more->bounds);
    totals->times[0] = fmin(totals->times[0], more->times[0]);
    totals->times[1] = fmax(totals->times[1], more->times[1]);
}

// Waveforms can take gigabytes, so records are copied in pieces.
static bool append_record(output_file *output, const las_record *record, stp_error *error) {
    enum { PIECE = 1 << 20 };
    if (record->made)
        return output_append(output, g_bytes_get_data(record->made, NULL), g_bytes_get_size(record->made),
                             error);
    g_autofree uint8_t *piece = g_malloc(MIN(record->described.bytes, PIECE));
    for (uint64_t done = 0; done < record->described.bytes; done += PIECE) {
        size_t size = MIN(PIECE, record->described.bytes - done);
        if (!byte_source_read(record->from, record->described.position + done, size, piece, error) ||
            !output_append(output, piece, size, error))
            return false;
    }
    return true;
}

// Adds to the header's count of VLRs or of EVLRs.
static bool append_records(las_container *container, const las_record *first_record, bool extended,
                           stp_error *error) {
    const GArray *records = container->request->file->records;
    uint8_t *count = container->header + (extended ? LAS_EVLR_COUNT : LAS_VLR_COUNT);
    for (size_t i = first_record ? 0 : 1; i <= records->len; i++) {
        const las_record *record = i == 0 ? first_record : &g_array_index(records, las_record, i - 1);
        if (record->described.extended != extended)
            continue;
        if (extended && las_is_waveforms(&record->described))
            store_u64(container->header + LAS_WAVEFORM_POSITION, container->output.size);
        if (!append_record(&container->output, record, error))
            return false;
        store_u32(count, load_u32(count) + 1);
    }
    return true;
}

static bool append_compression(las_container *container, stp_error *error) {
    uint8_t *header = container->header, payload[LAZ_LAYOUT_MAX_BYTES];
    laz_layout *compression = &container->compression;
    *compression = laz_layout_for(header[LAS_POINT_FORMAT], container->layout->record_bytes);
    if (container->request->kind == WRITE_COPC)
        compression->chunk_points = 0;
    header[LAS_POINT_FORMAT] |= LAS_COMPRESSED;
    store_u32(header + LAS_VLR_COUNT, load_u32(header + LAS_VLR_COUNT) + 1);
    las_record record = las_record_make("laszip encoded", LASZIP_RECORD, "LAZ compression", payload,
                                        laz_layout_write(compression, payload), false);
    bool appended = append_record(&container->output, &record, error);
    g_bytes_unref(record.made);
    return appended;
}

bool las_container_open(las_container *container, const las_request *request, const schema *layout,
                        const las_record *first_record, stp_error *error) {
    const las_template *file = request->file;
    *container = (las_container){
        .request = request, .layout = layout, .chunks = g_array_new(FALSE, FALSE, sizeof(laz_table_entry))};
    uint8_t *header = memcpy(container->header, file->header, sizeof file->header);
    output_file *output = &container->output;
    bool copc = request->kind == WRITE_COPC, compressed = request->kind != WRITE_LAS;
    if (copc) // its first record has to start at byte 375
        header[LAS_VERSION + 1] = 4;
    store_u32(header + LAS_VLR_COUNT, 0);
    memset(header + LAS_WAVEFORM_POSITION, 0, LAS_COUNT - LAS_WAVEFORM_POSITION);
    if (!output_open(output, request->path, error) ||
        !output_append(output, header, las_header_size(header[LAS_VERSION + 1]), error) ||
        (!copc && !append_record(output, &file->header_extension, error)))
        return false;
    store_u16(header + LAS_HEADER_SIZE, (uint16_t)output->size);
    if (!append_records(container, first_record, false, error) ||
        (compressed && !append_compression(container, error)) ||
        !append_record(output, &file->padding, error))
        return false;
    store_u32(header + LAS_POINTS_POSITION, (uint32_t)output->size);
    return !compressed ||
           output_append(output, &(uint64_t){0}, sizeof(uint64_t), error); // for the table's position
}

bool las_container_add_chunks(las_container *container, const laz_group *group, stp_error *error) {
    const laz_chunk *last = &group->chunks[group->count - 1];
    for (const laz_chunk *chunk = group->chunks; chunk <= last; chunk++)
        g_array_append_vals(
            container->chunks,
            &(laz_table_entry){container->output.size + chunk->position, chunk->size, chunk->count}, 1);
    return output_append(&container->output, group->bytes, (size_t)last->position + last->size, error);
}

static bool append_table(las_container *container, stp_error *error) {
    arena scratch = {0};
    size_t size = 0;
    uint64_t position = container->output.size;
    uint8_t *table =
        laz_encode_table(&container->compression, (laz_table_entry *)(void *)container->chunks->data,
                         container->chunks->len, &scratch, &size);
    bool appended = table ? output_append(&container->output, table, size, error)
                          : FAIL_MEMORY(error, container->output.name);
    arena_free(&scratch);
    return appended && output_overwrite(&container->output, load_u32(container->header + LAS_POINTS_POSITION),
                                        &position, sizeof position, error);
}

static void describe_points(uint8_t *header, const schema *layout, const las_totals *totals) {
    bool legacy = (header[LAS_POINT_FORMAT] & 63) < 6 && totals->points <= UINT32_MAX;
    // Files before LAS 1.4 have only the old count, whatever their format.
    legacy |= header[LAS_VERSION + 1] < 4;
    store_u32(header + LAS_LEGACY_COUNT, legacy ? (uint32_t)totals->points : 0);
    store_u64(header + LAS_COUNT, totals->points);
    for (size_t i = 0; i + 1 < STP_RETURN_COUNT; i++) {
        if (i < 5)
            store_u32(header + LAS_LEGACY_RETURNS + 4 * i, legacy ? (uint32_t)totals->by_return[i + 1] : 0);
        store_u64(header + LAS_RETURNS + 8 * i, totals->by_return[i + 1]);
    }
    box bounds = totals->points > 0 ? scaled_bounds(layout, &totals->bounds) : (box){0};
    for (size_t axis = 0; axis < 3; axis++) {
        store_f64(header + LAS_BOUNDS + 16 * axis, bounds.max[axis]);
        store_f64(header + LAS_BOUNDS + 16 * axis + 8, bounds.min[axis]);
    }
    bool timed = totals->times[0] <= totals->times[1];
    store_f64(header + LAS_TIME_BOUNDS, timed ? totals->times[1] : 0);
    store_f64(header + LAS_TIME_BOUNDS + 8, timed ? totals->times[0] : 0);
}

bool las_container_finish(las_container *container, const las_record *first_record, stp_error *error) {
    uint8_t *header = container->header;
    if (container->request->kind != WRITE_LAS && !append_table(container, error))
        return false;
    uint64_t position = container->output.size;
    if (!append_records(container, first_record, true, error))
        return false;
    store_u64(header + LAS_EVLR_POSITION, container->output.size > position ? position : 0);
    describe_points(header, container->layout, &container->totals);
    return output_overwrite(&container->output, 0, header, las_header_size(header[LAS_VERSION + 1]), error);
}

void las_container_close(las_container *container) {
    output_close(&container->output);
    g_array_unref(container->chunks);
}
