#include "window/volume_text.h"

#include <inttypes.h>

static char *dims_with(const uint64_t dims[3], const char *words, uint64_t frames) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 " × %" PRIu64 " × %" PRIu64 "%s", dims[0], dims[1], dims[2], words);
    if (frames > 1)
        g_string_append_printf(text, ", %" PRIu64 " frames", frames);
    return g_string_free(text, FALSE);
}

char *describe_dims(const uint64_t dims[3], uint64_t frames) {
    return dims_with(dims, "", frames);
}

char *describe_voxels(const stp_volume *volume) {
    stp_volume_info info = stp_volume_describe(volume);
    g_autofree char *words = g_strconcat(" voxels of ", info.type, NULL);
    return dims_with(info.dims, words, info.frames);
}

char *describe_spacing(const stp_volume *volume) {
    stp_volume_info info = stp_volume_describe(volume);
    return g_strdup_printf("%.3g × %.3g × %.3g mm, %s", info.spacing[0], info.spacing[1], info.spacing[2],
                           info.format);
}

char *describe_value(const stp_volume_info *info, double value) {
    return g_strdup_printf("%.6g%s%s", value + 0.0, info->unit[0] ? " " : "", info->unit);
}

char *describe_voxel_at(stp_scene *scene, stp_layer_id id, const double position[3]) {
    stp_voxel voxel;
    stp_volume *volume = stp_layer_voxel_at(scene, id, position, &voxel) ? stp_layer_volume(scene, id) : NULL;
    if (!volume)
        return NULL;
    stp_volume_info info = stp_volume_describe(volume);
    g_autofree char *value = voxel.channels == 1 ? describe_value(&info, voxel.values[0])
                                                 : g_strdup_printf("%g, %g, %g", voxel.values[0],
                                                                   voxel.values[1], voxel.values[2]);
    stp_volume_close(volume);
    return g_strdup_printf("Value %s at voxel %d, %d, %d", value, voxel.index[0], voxel.index[1],
                           voxel.index[2]);
}

void add_reading_flags(GStrvBuilder *words, const stp_volume_options *reading) {
    char numbers[3][STP_NUMBER_TEXT_SIZE];
    for (int axis = 0; axis < 3; axis++)
        stp_format_number(numbers[axis], reading->spacing[axis]);
    g_autofree char *spacing = g_strjoin(",", numbers[0], numbers[1], numbers[2], NULL);
    if (reading->raw)
        g_strv_builder_add_many(words, "--raw", reading->raw, NULL);
    if (reading->spacing[0] > 0)
        g_strv_builder_add_many(words, "--spacing", spacing, NULL);
    if (reading->series > 0)
        g_strv_builder_add_many(words, "--series", stp_format_number(numbers[0], reading->series), NULL);
}
