#include "stippel/convert.h"

#include "base/context.h"
#include "jobs/merged_source.h"
#include "jobs/tiles.h"

#include <errno.h>

typedef struct {
    stp_source *const *inputs;
    size_t input_count;
    const stp_convert_options *options;
    las_kind kind;
    char *stem; // of the output's name
    const char *extension;
    las_template file;
    stp_convert_result result;
} conversion;

static bool find_kind(conversion *job, const char *output, stp_error *error) {
    static const char *const EXTENSIONS[] = {
        [WRITE_LAS] = ".las", [WRITE_LAZ] = ".laz", [WRITE_COPC] = ".copc.laz"};
    g_autofree char *lower = g_ascii_strdown(output, -1);
    bool is_folder = g_str_has_suffix(output, "/") || g_file_test(output, G_FILE_TEST_IS_DIR);
    for (int kind = WRITE_COPC; !is_folder && kind >= WRITE_LAS; kind--) {
        if (!g_str_has_suffix(lower, EXTENSIONS[kind]))
            continue;
        job->kind = (las_kind)kind;
        job->extension = output + strlen(output) - strlen(EXTENSIONS[kind]);
        job->stem = g_strndup(output, (size_t)(job->extension - output));
        return true;
    }
    g_autofree char *last_part = g_path_get_basename(output);
    if (!(job->options->tile_size > 0) || (!is_folder && strchr(last_part, '.')))
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: %s; points are written as .las, .laz or .copc.laz",
                    output, is_folder ? "it is a folder" : "unknown format");
    job->kind = WRITE_LAZ;
    job->extension = EXTENSIONS[WRITE_LAZ];
    job->stem = g_build_filename(output, "tile", NULL);
    return true;
}

static bool check_not_an_input(const conversion *job, const char *path, stp_error *error) {
    return check_not_a_source(job->inputs, job->input_count, path, error);
}

static void make_template(conversion *job, const target *chosen, uint64_t most_points) {
    las_template *file = &job->file;
    const stp_source *first = job->inputs[0];
    las_template_init(file, first);
    for (size_t i = 1; i < job->input_count; i++)
        las_template_merge(file, job->inputs[i]);
    if (chosen->time_source)
        las_template_take_time_base(file, chosen->time_source);
    // The newer formats need WKT. A file that has them without it is copied as it is, unless it is to be
    // COPC.
    bool newly_extended = chosen->point_format >= 6 && (job->kind == WRITE_COPC || !source_as_las(first) ||
                                                        source_as_las(first)->point_format < 6);
    bool rewritten = chosen->system.definition && chosen->system_source != first;
    if (rewritten || (newly_extended && !las_template_has_wkt(file))) {
        g_autofree char *wkt = crs_to_wkt(&chosen->system);
        las_template_set_crs(file, wkt);
    }
    las_template_set_points(file, &chosen->layout, chosen->point_format, most_points, !chosen->same_extras);
}

static bool write_file(const conversion *job, stp_source *points, const char *path, uint64_t memory_bytes,
                       const stp_progress *progress, uint64_t *written, stp_error *error) {
    las_request request = {job->kind, path, &job->file, memory_bytes, progress};
    return (job->kind == WRITE_COPC ? copc_write : las_write)(points, &request, written, error);
}

typedef struct {
    conversion *job;
    tiling split;
    uint64_t memory_bytes; // for each
    pthread_mutex_t lock;
    size_t next;
    stp_error error;
} tile_writing;

static char *tile_path(const tile_writing *writing, size_t index) {
    const tile_contents *tile = &g_array_index(writing->split.tiles, tile_contents, index);
    char x[G_ASCII_DTOSTR_BUF_SIZE], y[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup_printf("%s_%s_%s%s", writing->job->stem,
                           g_ascii_formatd(x, sizeof x, "%.14g", tile->column * writing->split.size + 0.0),
                           g_ascii_formatd(y, sizeof y, "%.14g", tile->row * writing->split.size + 0.0),
                           writing->job->extension);
}

static void write_some_tiles(void *argument, size_t task, int worker) {
    (void)task, (void)worker;
    tile_writing *writing = argument;
    stp_convert_result *result = &writing->job->result;
    pthread_mutex_lock(&writing->lock);
    while (writing->error.code == STP_OK && writing->next < writing->split.tiles->len) {
        size_t index = writing->next++;
        pthread_mutex_unlock(&writing->lock);
        stp_error error;
        uint64_t written = 0;
        g_autofree char *path = tile_path(writing, index);
        stp_source *tile = tiling_open(&writing->split, index, &error);
        bool done =
            tile && write_file(writing->job, tile, path, writing->memory_bytes, NULL, &written, &error);
        stp_source_close(tile);
        pthread_mutex_lock(&writing->lock);
        result->files += done;
        result->points += done ? written : 0;
        if (writing->error.code == STP_OK && !done)
            writing->error = error;
        else if (writing->error.code == STP_OK)
            progress_report(writing->job->options->progress,
                            0.5 + 0.5 * (double)result->points / (double)writing->split.sort.points,
                            &writing->error);
    }
    pthread_mutex_unlock(&writing->lock);
}

// Tiles of an earlier run would count twice when the folder is opened as one cloud.
static void note_older_tiles(const conversion *job, target *chosen) {
    g_autofree char *path = g_path_get_dirname(job->stem), *stem = g_path_get_basename(job->stem),
                    *prefix = g_strconcat(stem, "_", NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    uint64_t found = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        found += g_str_has_prefix(name, prefix) && g_str_has_suffix(name, job->extension);
    char count[STP_COUNT_TEXT_SIZE];
    if (found > job->result.files)
        target_note(chosen, "%.200s also holds %s older %.100s* files, which were left as they are", path,
                    stp_format_count(count, found - job->result.files), prefix);
}

// A tile that is there may hold a neighbouring strip's points. One of the same size is from the same job.
static bool check_tile_is_free(const tile_writing *writing, size_t index, const char *path,
                               stp_error *error) {
    if (writing->job->options->replace_tiles || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    stp_source *old = stp_source_open(writing->split.source->context, path, NULL, NULL),
               *new = tiling_open(&writing->split, index, NULL);
    bool same = old && new && old->points == new->points;
    stp_source_close(old);
    stp_source_close(new);
    return same || FAIL(error, STP_ERROR_ARGUMENT,
                        "%s: this tile exists and holds other points, so nothing was written; tile all the "
                        "files in one run, or give --replace-tiles",
                        path);
}

static bool write_tiles(conversion *job, stp_source *points, stp_error *error) {
    const stp_context *context = points->context;
    g_autofree char *folder = g_path_get_dirname(job->stem);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return FAIL(error, STP_ERROR_IO, "%s: cannot make the folder: %s", folder, g_strerror(errno));
    progress_stage stage;
    sort_request sort = {.memory_bytes = context->memory_bytes / 2,
                         .last_resort = folder,
                         .progress = progress_stage_begin(&stage, job->options->progress, 0, 0.5)};
    tile_writing writing = {.job = job, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ready = tiling_make(&writing.split, points, job->options->tile_size, &sort, error);
    for (size_t i = 0; ready && i < writing.split.tiles->len; i++) {
        g_autofree char *path = tile_path(&writing, i);
        ready = check_not_an_input(job, path, error) && check_tile_is_free(&writing, i, path, error);
    }
    // Many tiles are written side by side, and a few large ones each on all threads.
    size_t threads = (size_t)context->reading_threads,
           at_once = writing.split.tiles->len >= 2 * threads ? threads : 1;
    writing.memory_bytes = sort.memory_bytes / at_once;
    if (ready)
        pool_run(context->workers, at_once, write_some_tiles, &writing);
    tiling_free(&writing.split);
    return ready && (writing.error.code == STP_OK || error_pass(error, &writing.error));
}

static bool convert(conversion *job, const char *output, stp_error *error) {
    const stp_convert_options *options = job->options;
    if (job->input_count == 0 || !(options->tile_size >= 0 && options->tile_size < 1e15 &&
                                   options->scale >= 0 && options->scale <= 1e6))
        return FAIL(error, STP_ERROR_ARGUMENT,
                    "a conversion needs an input, and sizes that are positive numbers");
    if (!find_kind(job, output, error) || !check_not_an_input(job, output, error))
        return false;
    target chosen;
    bool done = target_choose(&chosen, job->inputs, job->input_count, job->kind, options, error);
    stp_source *points =
        done ? merged_source_create(job->inputs, job->input_count, &chosen, options, error) : NULL;
    if (points) {
        make_template(job, &chosen, points->points);
        if (options->tile_size > 0)
            done = write_tiles(job, points, error);
        else
            job->result.files = done = write_file(job, points, output, points->context->memory_bytes / 2,
                                                  options->progress, &job->result.points, error);
    }
    done &= points != NULL;
    if (done && options->tile_size > 0)
        note_older_tiles(job, &chosen);
    if (done && options->crop && job->result.points == 0 && job->inputs[0]->points > 0) {
        box data = source_likely_bounds(job->inputs[0]);
        target_note(&chosen, "the crop holds no point; %.100s spans X %.9g to %.9g and Y %.9g to %.9g",
                    job->inputs[0]->name, data.min[0], data.max[0], data.min[1], data.max[1]);
    }
    g_strlcpy(job->result.note, chosen.note, sizeof job->result.note);
    stp_source_close(points);
    target_free(&chosen);
    return done;
}

bool stp_convert(stp_source *const *sources, size_t count, const char *output,
                 const stp_convert_options *options, stp_convert_result *result, stp_error *error) {
    conversion job = {
        .inputs = sources, .input_count = count, .options = options ? options : &(stp_convert_options){0}};
    bool done = convert(&job, output, error);
    las_template_free(&job.file);
    g_free(job.stem);
    if (result)
        *result = job.result;
    return done;
}
