#include "base/context.h"

#include <glib.h>
#include <sched.h>
#include <string.h>

// The number after `label` in a file of the kernel's, or UINT64_MAX where there is none.
static uint64_t read_number(const char *path, const char *label) {
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    if (!found)
        return UINT64_MAX;
    char *end = NULL;
    uint64_t number = g_ascii_strtoull(found + strlen(label), &end, 10);
    return end == found + strlen(label) ? UINT64_MAX : number;
}

// The tightest limit on a control group and those above it. `label` leads to it in /proc/self/cgroup.
static uint64_t group_limit(const char *label, const char *root, const char *file) {
    uint64_t limit = UINT64_MAX;
    g_autofree char *groups = NULL;
    char *line = g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) ? strstr(groups, label) : NULL;
    if (!line)
        return limit;
    char *group = line + strlen(label);
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_strconcat(root, group, "/", file, NULL);
        uint64_t here = read_number(path, "");
        limit = MIN(limit, here);
    }
    return limit;
}

uint64_t available_memory(void) {
    uint64_t kibibytes = read_number("/proc/meminfo", "MemAvailable:");
    uint64_t machine = kibibytes == UINT64_MAX ? UINT64_C(4) << 30 : kibibytes << 10;
    // Containers and cluster jobs use either version of control groups.
    uint64_t first = group_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
             second = group_limit("0::", "/sys/fs/cgroup", "memory.max");
    return MIN(machine, MIN(first, second));
}

static int usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : (int)g_get_num_processors();
}

stp_context *stp_context_create(const stp_context_options *options) {
    stp_context_options chosen = options ? *options : (stp_context_options){0};
    stp_context *context = g_new0(stp_context, 1);
    context->workers = pool_create(chosen.threads > 0 ? chosen.threads : usable_cores());
    context->memory_bytes = chosen.memory_bytes ? chosen.memory_bytes : available_memory() / 2;
    context->scratch_folder = g_strdup(chosen.scratch_folder);
    context->reading_threads = (int)CLAMP(context->memory_bytes / 3 / READING_THREAD_BYTES, 1,
                                          (uint64_t)pool_size(context->workers));
    return context;
}

static void forget(assignment *said) {
    g_free(said->text);
    g_clear_pointer(&said->overrides, g_hash_table_unref);
}

void stp_context_destroy(stp_context *context) {
    if (!context)
        return;
    pool_destroy(context->workers);
    forget(&context->crs);
    forget(&context->height_unit);
    g_free(context->scratch_folder);
    g_free(context);
}
