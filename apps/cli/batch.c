// Beside the outputs lies a claim for each finished one, which names the job and the file's size and time.
#include "cli/batch.h"

#include "cli/shard.h"
#include "cli/terminal.h"
#include "common/output_name.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool names_folder(const char *output) {
    return output && (g_str_has_suffix(output, "/") || g_file_test(output, G_FILE_TEST_IS_DIR));
}

// Free it with g_free.
static char *identify(const char *path) {
    struct stat file;
    return stat(path, &file) != 0 || !S_ISREG(file.st_mode)
               ? g_strdup("none")
               : g_strdup_printf("%jd %jd.%09ld", (intmax_t)file.st_size, (intmax_t)file.st_mtim.tv_sec,
                                 file.st_mtim.tv_nsec);
}

static void add_text(batch *self, const char *text) {
    g_checksum_update(self->job, (const guchar *)text, (gssize)strlen(text) + 1);
}

void batch_depend_on(batch *self, const char *path) {
    g_autofree char *identity = identify(path);
    add_text(self, identity);
}

void batch_depend_on_contents(batch *self, const char *path) {
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (g_file_get_contents(path, &bytes, &size, NULL))
        g_checksum_update(self->job, (const guchar *)bytes, (gssize)size);
}

// How many words it takes, if it changes nothing in the outputs.
static int idle_words(const char *word) {
    static const char *const WITH_VALUES[] = {"--shard",   "--threads", "--memory",
                                              "--scratch", "--output",  "-o"};
    for (size_t i = 0; i < G_N_ELEMENTS(WITH_VALUES); i++) {
        const size_t length = strlen(WITH_VALUES[i]);
        if (strncmp(word, WITH_VALUES[i], length) == 0 && (!word[length] || word[length] == '='))
            return word[length] ? 1 : 2;
    }
    return strcmp(word, "--json") == 0 || strcmp(word, "--timings") == 0;
}

void batch_init(batch *self, char *const *arguments) {
    *self =
        (batch){.job = g_checksum_new(G_CHECKSUM_SHA256), .names = g_ptr_array_new_with_free_func(g_free)};
    add_text(self, STP_VERSION);
    for (int skipped = 0; *arguments; arguments++, skipped -= skipped > 0) {
        if ((skipped = skipped ? skipped : idle_words(*arguments)))
            continue;
        add_text(self, *arguments);
        batch_depend_on(self, *arguments);
        batch_depend_on(self, strchr(*arguments, '=') ? strchr(*arguments, '=') + 1 : "");
    }
}

void batch_free(batch *self) {
    g_free(self->shard_text);
    g_checksum_free(self->job);
    g_ptr_array_unref(self->names);
    g_clear_pointer(&self->turns, g_array_unref);
}

const GOptionEntry *batch_options(batch *self, GOptionEntry entries[2]) {
    entries[0] = (GOptionEntry){"shard",
                                0,
                                0,
                                G_OPTION_ARG_FILENAME,
                                &self->shard_text,
                                "With a folder as OUT, do part I of N of its tiles (default: as Slurm says)",
                                "I/N"};
    entries[1] = (GOptionEntry)G_OPTION_ENTRY_NULL;
    return entries;
}

int batch_check_unused(const batch *self) {
    return self->shard_text ? print_usage_error("--shard needs a folder as the output, such as -o out/")
                            : EXIT_SUCCESS;
}

// A tile keeps its place below the folder that it was found in.
static char *output_name(char *const *paths, const char *source, const char *extension) {
    while (*paths && !(names_folder(*paths) && g_str_has_prefix(source, *paths) &&
                       (g_str_has_suffix(*paths, "/") || source[strlen(*paths)] == '/')))
        paths++;
    g_autofree char *name = *paths ? g_strdup(source + strlen(*paths) + strspn(source + strlen(*paths), "/"))
                                   : g_path_get_basename(source);
    name[strstr(source, "://") ? strcspn(name, "?#") : strlen(name)] = 0;
    static const char *const KNOWN[] = {".copc.laz", ".laz", ".las"};
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++)
        if (has_extension(name, KNOWN[i]))
            return extension
                       ? g_strdup_printf("%.*s%s", (int)(strlen(name) - strlen(KNOWN[i])), name, extension)
                       : g_strdup(name);
    return g_strconcat(name, extension ? extension : ".laz", NULL);
}

static int name_outputs(batch *self, char *const *paths, stp_source *const *sources, size_t count,
                        const char *extension) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        const char *source = stp_source_describe(sources[i]).name;
        char *name = output_name(paths, source, extension);
        g_ptr_array_add(self->names, name);
        if (!g_hash_table_add(taken, name))
            return print_usage_error("%s: another tile is also written as %s", source, name);
        add_text(self, name);
        batch_depend_on(self, source);
    }
    return EXIT_SUCCESS;
}

// The next run would take the outputs for tiles.
static int check_apart(char *const *paths, const char *folder) {
    g_autofree char *above = g_canonicalize_filename(folder, NULL);
    for (size_t length = strlen(above); length > 0; length = (size_t)(strrchr(above, '/') - above)) {
        above[length] = 0;
        for (char *const *path = paths; *path; path++)
            if (is_same_file(*path, above))
                return print_usage_error("%s: it lies in the input folder %s; name one beside it", folder,
                                         *path);
    }
    return EXIT_SUCCESS;
}

static char *claim_path(const batch *self, size_t tile) {
    g_autofree char *name = g_strconcat(self->names->pdata[tile], ".claim", NULL);
    return g_build_filename(self->folder, ".stippel", name, NULL);
}

static char *claim_text(const batch *self, const char *output) {
    g_autofree char *identity = identify(output);
    return g_strdup_printf("%s %s\n", g_checksum_get_string(self->job), identity);
}

static bool is_finished(const batch *self, size_t tile) {
    g_autofree char *path = claim_path(self, tile),
                    *output = g_build_filename(self->folder, self->names->pdata[tile], NULL),
                    *wanted = claim_text(self, output), *claim = NULL;
    return g_file_test(output, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &claim, NULL, NULL) &&
           strcmp(claim, wanted) == 0;
}

int batch_plan(batch *self, char *const *paths, stp_source *const *sources, size_t count, const char *folder,
               const char *extension) {
    self->folder = folder;
    int status = shard_choose(self->shard_text, &self->shard, &self->shard_count);
    status = status == EXIT_SUCCESS && !extension ? check_apart(paths, folder) : status;
    status = status == EXIT_SUCCESS ? name_outputs(self, paths, sources, count, extension) : status;
    if (status != EXIT_SUCCESS)
        return status;
    self->turns = shard_tiles(sources, count, self->shard, self->shard_count);
    for (guint turn = self->turns->len; turn-- > 0;) {
        if (is_finished(self, batch_tile(self, turn))) {
            g_array_remove_index(self->turns, turn);
            self->finished++;
        }
    }
    return EXIT_SUCCESS;
}

static bool make_folder_for(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0777) == 0;
}

char *batch_begin_tile(const batch *self, size_t tile, stp_error *error) {
    g_autofree char *path = claim_path(self, tile),
                    *output = g_build_filename(self->folder, self->names->pdata[tile], NULL);
    const bool ready = make_folder_for(path) && make_folder_for(output)
                           ? stp_check_writable(output, error)
                           : fail_to_write(error, self->folder, g_strerror(errno));
    return ready ? g_steal_pointer(&output) : NULL;
}

bool batch_finish_tile(const batch *self, size_t tile, const char *output, stp_error *error) {
    g_autofree char *path = claim_path(self, tile), *claim = claim_text(self, output);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(path, claim, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &failure) ||
           fail_to_write(error, self->folder, failure->message);
}

void batch_report(const batch *self) {
    g_autoptr(GString) news = g_string_new(NULL);
    if (self->shard_count > 1)
        g_string_printf(news, "shard %u/%u ", self->shard, self->shard_count);
    g_string_append_printf(news, "wrote %u of %u tiles", self->turns->len, self->names->len);
    if (self->finished > 0)
        g_string_append_printf(news, "; %zu had been finished before", self->finished);
    print_message("%s", news->str);
}
