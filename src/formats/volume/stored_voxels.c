#include "formats/volume/stored_voxels.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// A local batch stays in the cache between being read and being put in its rows.
enum { LOCAL_BATCH_BYTES = 256 << 10, REMOTE_BATCH_BYTES = 8 << 20, BATCHES_A_TASK = 16 };

typedef struct {
    volume_reading *state;
    const stored_voxels *stored;
    size_t sample_bytes, row_bytes;
    uint64_t all_rows;

    const byte_source *bytes; // the file at hand
    uint64_t position, skipped_bytes, first_row, rows, batch_rows, task_rows;
} transfer;

double stored_size(const stored_voxels *stored) {
    double size = (double)stored->dims[0] * (double)stored->dims[1] * (double)stored->dims[2] *
                  (double)stored->frames * (double)stored->components * value_size(stored->type);
    return size < 0x1p63 ? size : INFINITY;
}

// EOF at the end.
static bool next_character(byte_stream *text, int *character, stp_error *error) {
    uint8_t byte = 0;
    size_t got = 0;
    const bool read = stream_read_some(text, &byte, 1, &got, error);
    *character = got > 0 ? byte : EOF;
    return read;
}

static bool next_word(byte_stream *text, char *word, size_t most, stp_error *error) {
    size_t length = 0;
    for (int character = 0; length < most && character != EOF;) {
        if (!next_character(text, &character, error))
            return false;
        if (character > ' ' && character != ',')
            word[length++] = (char)character;
        else if (length > 0)
            break;
    }
    word[length] = '\0';
    return true;
}

static bool parse_samples(const transfer *job, byte_stream *text, uint8_t *out, size_t size,
                          stp_error *error) {
    const bool decimal = job->stored->notation == SAMPLES_DECIMAL;
    for (size_t at = 0; at < size; at += decimal ? job->sample_bytes : 1) {
        char word[400], *end = NULL;
        if (!next_word(text, word, decimal ? sizeof word - 1 : 2, error))
            return false;
        if (decimal)
            store_as(job->stored->type, g_ascii_strtod(word, &end), out + at);
        else
            out[at] = (uint8_t)g_ascii_strtoull(word, &end, 16);
        if (!word[0] || *end)
            return FAIL(error, STP_ERROR_FORMAT, "%s: %s", job->bytes->name,
                        word[0] ? "one of its voxels is not a number" : "the file is cut short");
    }
    return true;
}

static void place_row(const transfer *job, uint64_t row, const uint8_t *samples) {
    const stored_voxels *stored = job->stored;
    const voxel_grid *grid = &job->state->volume->grid;
    uint64_t index[3] = {0}, component = 0;
    for (int axis = 1; axis <= 3; axis++) {
        if (axis == stored->component_axis) {
            component = row % stored->components;
            row /= stored->components;
        }
        if (axis < 3) {
            index[axis] = row % stored->dims[axis];
            row /= stored->dims[axis];
        }
    }
    const size_t size = job->sample_bytes, together = stored->component_axis == 0 ? stored->components : 1;
    for (size_t i = 0; i < together; i++, component++) {
        uint8_t *out = grid_row(grid, (int)(stored->colors ? row : row * stored->components + component),
                                (int)index[2], (int)index[1]);
        if (together == (size_t)grid->channels) {
            memcpy(out, samples, job->row_bytes);
            return;
        }
        for (size_t x = 0; x < stored->dims[0]; x++)
            memcpy(out + x * grid->voxel_bytes + (stored->colors ? component : 0),
                   samples + (x * together + i) * size, size);
    }
}

static bool transfer_rows(void *argument, size_t index, int worker, stp_error *error) {
    (void)worker;
    const transfer *job = argument;
    const stored_voxels *stored = job->stored;
    const uint64_t first = index * job->task_rows, end = MIN(first + job->task_rows, job->rows);
    g_autoptr(byte_stream) stream = stream_open(job->bytes, job->position, stored->packing);
    g_autofree uint8_t *batch = g_try_malloc(job->batch_rows * job->row_bytes);
    if (!batch)
        return FAIL_MEMORY(error, job->bytes->name);
    if (!stream_skip(stream, job->skipped_bytes + first * job->row_bytes, error))
        return false;
    for (uint64_t row = first; row < end; row += job->batch_rows) {
        const size_t count = MIN(job->batch_rows, end - row), size = count * job->row_bytes;
        if (!(stored->notation == SAMPLES_BINARY ? stream_read(stream, batch, size, error)
                                                 : parse_samples(job, stream, batch, size, error)))
            return false;
        if (stored->big_endian && stored->notation != SAMPLES_DECIMAL)
            swap_bytes(batch, size / job->sample_bytes, job->sample_bytes);
        for (size_t i = 0; i < count; i++)
            place_row(job, job->first_row + row + i, batch + i * job->row_bytes);
        if (!reading_advance(job->state, (double)count / (double)job->all_rows, error))
            return false;
    }
    return stream_verify(stream, error);
}

static bool skip_lines(transfer *job, stp_error *error) {
    g_autoptr(byte_stream) stream = stream_open(job->bytes, job->position, ENCODING_NONE);
    int character = 0;
    for (uint64_t lines = 0; lines < job->stored->skipped_lines && character != EOF; job->position++) {
        if (!next_character(stream, &character, error))
            return false;
        lines += character == '\n';
    }
    return true;
}

static bool is_plain(const stored_voxels *stored) {
    return stored->packing == ENCODING_NONE && stored->notation == SAMPLES_BINARY;
}

static bool find_start(transfer *job, double needed, stp_error *error) {
    const stored_voxels *stored = job->stored;
    const bool from_end = stored->skipped_bytes == SKIP_TO_LAST_BYTES;
    uint64_t rest = 0;
    job->position = stored->position;
    job->skipped_bytes = from_end ? 0 : (uint64_t)stored->skipped_bytes;
    if (!skip_lines(job, error))
        return false;
    if (isinf(needed) || !(is_plain(stored) || from_end))
        return true;
    if (!stream_measure(job->bytes, job->position, stored->packing, &rest, error))
        return false;
    rest -= MIN(job->skipped_bytes, rest);
    if ((double)rest < needed)
        return FAIL(error, STP_ERROR_FORMAT,
                    "%s: the file is cut short: its voxels take %.0f bytes, and it holds %" PRIu64,
                    job->bytes->name, needed, rest);
    job->skipped_bytes += from_end ? rest - (uint64_t)needed : 0;
    return true;
}

static bool reserve(transfer *job, size_t file_count) {
    const stored_voxels *stored = job->stored;
    volume_reading *state = job->state;
    uint64_t frames = 0;
    if (__builtin_mul_overflow(stored->frames, stored->colors ? 1 : stored->components, &frames) ||
        frames > MOST_GRID_SIDE)
        return REFUSE(state, "it has more than %d frames", MOST_GRID_SIDE);
    if (!volume_reserve(state->volume, state->context, stored->type,
                        stored->colors ? (int)stored->components : 1, stored->dims, frames, state->error))
        return false;
    job->row_bytes =
        stored->dims[0] * job->sample_bytes * (stored->component_axis == 0 ? stored->components : 1);
    job->all_rows = (uint64_t)stored_size(stored) / job->row_bytes;
    job->rows = job->all_rows / file_count;
    return job->all_rows % file_count == 0 ||
           REFUSE(state, "its voxels cannot be shared evenly among %zu data files", file_count);
}

// The first file is measured before memory is reserved, so that a cut-off one is called that.
static bool transfer_file(transfer *job, size_t index, size_t count) {
    if (!find_start(job, stored_size(job->stored) / (double)count, job->state->error) ||
        (index == 0 && !reserve(job, count)))
        return false;
    job->first_row = index * job->rows;
    job->batch_rows = (job->bytes->remote ? REMOTE_BATCH_BYTES : LOCAL_BATCH_BYTES) / job->row_bytes + 1;
    job->task_rows = is_plain(job->stored) ? job->batch_rows * BATCHES_A_TASK : job->rows;
    return reading_run(job->state, (job->rows + job->task_rows - 1) / job->task_rows, transfer_rows, job);
}

static bool transfer_companion(transfer *job, size_t index) {
    const GPtrArray *files = job->stored->files;
    volume_reading *state = job->state;
    byte_source bytes;
    stp_error failure;
    bool read = byte_source_open(&bytes, files->pdata[index], &failure) ||
                FAIL(state->error, failure.code, "%s: its data file cannot be read: %s", state->volume->name,
                     failure.message);
    if (read && !bytes.remote)
        g_ptr_array_add(state->volume->sources, g_strdup(bytes.path));
    job->bytes = &bytes;
    read = read && transfer_file(job, index, files->len);
    job->bytes = NULL;
    byte_source_close(&bytes);
    return read;
}

bool read_stored_voxels(volume_reading *state, const stored_voxels *stored) {
    transfer job = {state, stored, value_size(stored->type), .bytes = &state->bytes};
    if (stored->packing != ENCODING_NONE)
        g_strlcat(state->volume->format,
                  stored->packing == ENCODING_BZIP2  ? ", bzip2"
                  : stored->packing == ENCODING_ZLIB ? ", zlib"
                                                     : ", gzip",
                  sizeof state->volume->format);
    if (!stored->files)
        return transfer_file(&job, 0, 1);
    for (size_t i = 0; i < stored->files->len; i++)
        if (!transfer_companion(&job, i))
            return false;
    return stored->files->len > 0 || REFUSE(state, "it names no data file");
}
