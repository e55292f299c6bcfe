// `stippel info` for volumes.
#include "cli/info.h"

#include "cli/commands.h"
#include "cli/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static char *format_size(const uint64_t dims[3], uint64_t frames) {
    g_autofree char *times = frames > 1 ? g_strdup_printf(", %" PRIu64 " frames", frames) : g_strdup("");
    return g_strdup_printf("%" PRIu64 " x %" PRIu64 " x %" PRIu64 " voxels%s", dims[0], dims[1], dims[2],
                           times);
}

static void print_volume_text(const stp_volume_info *info) {
    g_autofree char *size = format_size(info->dims, info->frames);
    printf("%s: %s\n", info->name, size);
    print_row("Format", "%s", info->format);
    print_row("Type", "%s", info->type);
    print_row("Spacing", "%.7g x %.7g x %.7g%s", info->spacing[0], info->spacing[1], info->spacing[2],
              info->uneven ? " on average: the slices are uneven" : "");
    print_row("Axes", "%s",
              info->anatomical ? "right, anterior, superior, in millimetres" : "not anatomical");
    print_extent(info->min, info->max, 3);
    if (isnan(info->value_min))
        print_row("Values", "none is a number");
    else
        print_row("Values", "%.7g to %.7g%s%s, mean %.7g%s", info->value_min, info->value_max,
                  info->unit[0] ? " " : "", info->unit, info->value_mean,
                  info->frames > 1 ? ", in the first frame" : "");
    for (size_t i = 0; i < info->series_count; i++) {
        const stp_series *series = &info->series[i];
        g_autofree char *own_size = format_size(series->dims, series->frames);
        print_row(i == 0 ? "Series" : "", "%zu: %s%s%s%s", i + 1, series->modality,
                  series->modality[0] ? ", " : "", own_size,
                  (int)i + 1 == info->chosen_series ? " (this one)" : "");
    }
}

static json_t *json_dims(const uint64_t dims[3]) {
    return json_pack("[III]", (json_int_t)dims[0], (json_int_t)dims[1], (json_int_t)dims[2]);
}

static void print_volume_json(const stp_volume_info *info) {
    json_t *series = info->series_count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < info->series_count; i++)
        json_array_append_new(series,
                              json_pack("{si ss so sI sb}", "number", (int)i + 1, "modality",
                                        info->series[i].modality, "dims", json_dims(info->series[i].dims),
                                        "frames", (json_int_t)info->series[i].frames, "chosen",
                                        (int)i + 1 == info->chosen_series));
    // json_real gives NULL for what is not a number, and "o?" makes that null.
    print_json_line(
        json_pack("{ss ss so so so so? so? so? ss ss ss so sI sb sb so* ss*}", "file", info->name, "kind",
                  "volume", "dims", json_dims(info->dims), "min", json_triple(info->min), "max",
                  json_triple(info->max), "value_min", json_real(info->value_min), "value_max",
                  json_real(info->value_max), "value_mean", json_real(info->value_mean), "unit", info->unit,
                  "format", info->format, "type", info->type, "spacing", json_triple(info->spacing), "frames",
                  (json_int_t)info->frames, "anatomical", info->anatomical, "uneven", info->uneven, "series",
                  series, "warning", info->warning[0] ? info->warning : NULL),
        15);
}

stp_volume *open_volume_and_warn(stp_context *context, const char *path, const stp_volume_options *options) {
    stp_error error;
    progress_bar bar;
    progress_bar_start(&bar, "Reading");
    stp_volume *volume = stp_volume_open(context, path, options, &bar.progress, &error);
    progress_bar_clear(&bar);
    if (!volume) {
        print_error(&error);
        return NULL;
    }
    stp_volume_info info = stp_volume_describe(volume);
    if (info.warning[0])
        print_message("%s: %s", info.name, info.warning);
    return volume;
}

int describe_volume(stp_context *context, const char *path, const stp_volume_options *options, bool json) {
    stp_volume *volume = open_volume_and_warn(context, path, options);
    if (!volume)
        return EXIT_FAILED;
    stp_volume_info info = stp_volume_describe(volume);
    (json ? print_volume_json : print_volume_text)(&info);
    stp_volume_close(volume);
    return EXIT_SUCCESS;
}
