#include "cli/commands.h"
#include "cli/terminal.h"

#include <jansson.h>
#include <string.h>

enum { MOST_LISTED = 20 };

static char *size_text(uint64_t bytes) {
    return g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
}

static void print_text(const stp_cache_info *info) {
    g_autofree char *used = size_text(info->bytes), *limit = size_text(info->limit_bytes);
    g_autofree char *folder = g_filename_display_name(info->folder);
    printf("%s: %zu file%s, %s of at most %s\n", folder, info->count, info->count == 1 ? "" : "s", used,
           limit);
    for (const stp_cache_entry *entry = info->entries; entry < info->entries + MIN(info->count, MOST_LISTED);
         entry++) {
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(entry->last_used);
        g_autofree char *when = time ? g_date_time_format(time, "%F %R") : g_strdup(""),
                        *size = size_text(entry->bytes);
        printf("  %s  %*s%s  %s\n", when, (int)MAX(10 - g_utf8_strlen(size, -1), 0), "", size,
               entry->source[0] ? entry->source : "(of no more use)");
    }
    if (info->count > MOST_LISTED)
        printf("  and %zu more, which --json lists\n", info->count - MOST_LISTED);
}

static void print_json(const stp_cache_info *info) {
    json_t *entries = json_array();
    for (const stp_cache_entry *entry = info->entries; entry < info->entries + info->count; entry++)
        json_array_append_new(entries, json_pack("{ss sI sI sI}", "source", entry->source, "points",
                                                 (json_int_t)entry->points, "bytes", (json_int_t)entry->bytes,
                                                 "last_used", (json_int_t)entry->last_used));
    g_autofree char *folder = g_filename_display_name(info->folder);
    print_json_line(json_pack("{ss sI sI so}", "folder", folder, "bytes", (json_int_t)info->bytes,
                              "limit_bytes", (json_int_t)info->limit_bytes, "entries", entries),
                    15);
}

int command_cache(char ***arguments) {
    settings chosen = settings_default();
    gboolean clear = FALSE, json = FALSE;
    const GOptionEntry entries[] = {
        {"clear", 0, 0, G_OPTION_ARG_NONE, &clear, "Empty the cache", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("[clear]");
    g_option_context_set_summary(parser, "Shows or empties the cache that makes a second opening instant.\n"
                                         "STIPPEL_CACHE_SIZE sets its limit, such as 50G; 0 turns it off.");
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!settings_parse(parser, &chosen, arguments))
        return EXIT_USAGE;
    const char *word = (*arguments)[1];
    if (word && (strcmp(word, "clear") != 0 || (*arguments)[2]))
        return print_usage_error("cache takes \"clear\" or nothing");
    stp_error error;
    if ((clear || word) && !stp_cache_clear(&error))
        return print_error(&error);
    stp_cache_info info = stp_cache_describe();
    (json ? print_json : print_text)(&info);
    stp_cache_info_free(&info);
    return EXIT_SUCCESS;
}
