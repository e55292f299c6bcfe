#include "scene/volume_look.h"

#include <string.h>

// What a histogram says, in real values.
typedef struct {
    const stp_volume *volume;
    bool hounsfield;
    double background, dense; // where the subject begins, and where its dense parts do
    double path;              // a typical way through the subject
    double solid;             // the opacity that hides all within a few voxels
    double length; // that opacities are for, since those of a millimetre would be 1 for tiny voxels
} subject;

static double bin_value(const stp_volume *volume, double bin) {
    const double *range = volume->histogram_range;
    return range[0] + (range[1] - range[0]) * bin / HISTOGRAM_BINS;
}

static size_t value_bin(const stp_volume *volume, double value) {
    const double *range = volume->histogram_range;
    return (size_t)CLAMP((value - range[0]) / (range[1] - range[0]) * HISTOGRAM_BINS, 0, HISTOGRAM_BINS - 1);
}

static double count_from(const stp_volume *volume, double lowest, double *mean) {
    double count = 0, sum = 0;
    for (size_t bin = value_bin(volume, lowest); bin < HISTOGRAM_BINS; bin++) {
        count += (double)volume->histogram[bin];
        sum += (double)volume->histogram[bin] * bin_value(volume, (double)bin + 0.5);
    }
    if (mean)
        *mean = count > 0 ? sum / count : lowest;
    return count;
}

// Of the values from `lowest` on.
static double quantile(const stp_volume *volume, double lowest, double share) {
    double left = count_from(volume, lowest, NULL) * share;
    size_t bin = value_bin(volume, lowest);
    while (bin + 1 < HISTOGRAM_BINS && (left -= (double)volume->histogram[bin]) > 0)
        bin++;
    return bin_value(volume, (double)bin + (share > 0.5));
}

// Otsu's method. Where a gap parts the two classes, its middle is taken.
static double best_split(const stp_volume *volume, double lowest) {
    double mean, count = count_from(volume, lowest, &mean), below = 0, offset = 0, best = 0;
    size_t first = HISTOGRAM_BINS / 2, last = first;
    for (size_t bin = value_bin(volume, lowest); bin < HISTOGRAM_BINS; bin++) {
        below += (double)volume->histogram[bin];
        offset += (double)volume->histogram[bin] * (bin_value(volume, (double)bin + 0.5) - mean);
        double spread = below > 0 && below < count ? offset * offset / (below * (count - below)) : -1;
        first = spread > best ? bin : first;
        last = spread >= best && spread > 0 ? bin : last;
        best = fmax(best, spread);
    }
    return fmax(bin_value(volume, (double)(first + last) / 2 + 1), lowest);
}

static bool is_signed(const stp_volume *volume) {
    const double *range = volume->histogram_range, near = (range[1] - range[0]) / 8;
    return range[0] < -near && range[1] > near && quantile(volume, -INFINITY, 0.2) > -near &&
           quantile(volume, -INFINITY, 0.8) < near && strcmp(volume->unit, "HU") != 0;
}

// The lowest value of a mask or a label map that marks something.
static double lowest_mark(const stp_volume *volume) {
    size_t bin = 1;
    while (bin < HISTOGRAM_BINS - 1 && volume->histogram[bin] == 0)
        bin++;
    return bin < HISTOGRAM_BINS - 1 || volume->value_max > 255
               ? fmax(floor(bin_value(volume, (double)bin + 1)), 1)
               : volume->value_max;
}

static bool is_hounsfield(const stp_volume *volume) {
    return volume->grid.channels == 1 &&
           (strcmp(volume->unit, "HU") == 0 ||
            (volume->histogram_range[0] <= -850 && volume->histogram_range[0] >= -8192 &&
             volume->value_max >= 50 &&
             volume->histogram[value_bin(volume, 0)] < count_from(volume, -INFINITY, NULL) / 4 &&
             !is_signed(volume) && quantile(volume, -INFINITY, 0.1) <= -800));
}

static double background_of(const stp_volume *volume) {
    if (volume->labels || volume->looks_like_labels)
        return volume->value_max > 0 ? lowest_mark(volume) / 2 : 0.5;
    if (is_hounsfield(volume) && volume->value_max > -400)
        return -500;
    return is_signed(volume) ? fmin(-volume->histogram_range[0], volume->histogram_range[1]) / 3
                             : best_split(volume, -INFINITY);
}

static subject study(const stp_volume *volume) {
    subject found = {volume, is_hounsfield(volume), background_of(volume), .solid = 1};
    found.dense = best_split(volume, found.background);
    double cofactors[3][3],
        voxels = (double)volume->grid.dims[0] * volume->grid.dims[1] * volume->grid.dims[2],
        share = fmax(count_from(volume, found.background, NULL), 1) /
                fmax(count_from(volume, -INFINITY, NULL), 1);
    found.path = cbrt(fabs(affine_cofactors(&volume->to_world, cofactors)) * voxels * share);
    const double finest = volume_finest_spacing(volume);
    found.length = finest < 0.3 ? 2 * finest : 1;
    found.solid = 1 - exp(-found.length / finest);
    found.solid = found.solid > 0.01 ? round(found.solid * 100) / 100 : found.solid;
    return found;
}

static void move_curve(stp_curve *curve, double factor, double offset) {
    for (size_t i = 0; i < curve->count; i++)
        curve->points[i].value = curve->points[i].value * factor + offset;
}

// The opacity rises from `start` to `end`, and the colours are those at `start`, at `end` and as far again.
static void set_ramp(stp_volume_look *look, double start, double end, double opacity,
                     const uint32_t colors[3]) {
    end = end > start ? end : start + fmax(fabs(start), 1e-30) * 1e-6;
    look->threshold = start + (end - start) / 3;
    look->opacity = (stp_curve){2, {{start, 0, 0}, {end, opacity, 0}}};
    look->colors =
        (stp_curve){3, {{start, 0, colors[0]}, {end, 0, colors[1]}, {2 * end - start, 0, colors[2]}}};
}

static void apply_preset(stp_volume_look *look, const subject *found, const char *preset) {
    static const uint32_t BONE[3] = {0xFFD8B48C, 0xFFF5EBD8, 0xFFFFFFF8},
                          SKIN[3] = {0xFFD9997A, 0xFFF2C4A5, 0xFFF7DCC4},
                          BLOOD[3] = {0xFFA81410, 0xFFE8483A, 0xFFF8F0E0},
                          TISSUE[3] = {0xFFB07860, 0xFFEBD2BC, 0xFFFFFAF0};
    const stp_volume *volume = found->volume;
    const bool ct = found->hounsfield;
    double low = found->background, middle = volume->looks_like_labels ? 2 * low : quantile(volume, low, 0.5),
           high = quantile(volume, found->dense, 0.7);
    if (strcmp(preset, "auto") == 0 && ct)
        preset = count_from(volume, 300, NULL) > 0.01 * count_from(volume, low, NULL) ? "bone" : "skin";
    if (strcmp(preset, "bone") == 0)
        set_ramp(look, ct ? 200 : found->dense, ct ? 550 : high, found->solid, BONE);
    else if (strcmp(preset, "vessels") == 0)
        set_ramp(look, ct ? 110 : found->dense, ct ? 320 : high, found->solid, BLOOD);
    else if (strcmp(preset, "skin") == 0)
        set_ramp(look, ct ? -600 : low - (middle - low) / 4, ct ? -250 : low + (middle - low) / 2,
                 found->solid, SKIN);
    else if (strcmp(preset, "mr") == 0)
        set_ramp(look, low, quantile(volume, low, 0.98), found->solid / 2, TISSUE);
    else
        set_ramp(look, low - (middle - low) / 4, low + (middle - low) * 0.8, found->solid, TISSUE);
    if (strcmp(preset, "auto") == 0)
        look->threshold = low;
}

double volume_usual_threshold(const stp_volume *volume) {
    const subject found = study(volume);
    stp_volume_look look;
    apply_preset(&look, &found, "auto");
    return look.threshold;
}

// Blue below 0 and orange above it, and clear between.
static void set_signed_curves(stp_volume_look *look, const subject *found) {
    const double low = found->background, solid = found->solid;
    look->opacity =
        (stp_curve){4, {{-1.5 * low, solid, 0}, {-low, 0, 0}, {low, 0, 0}, {1.5 * low, solid, 0}}};
    look->colors = (stp_curve){
        4,
        {{-3 * low, 0, 0xFF90F0FF}, {-low, 0, 0xFF2060F0}, {low, 0, 0xFFE84818}, {3 * low, 0, 0xFFFFF070}}};
}

// The curves stay as they are from frame to frame, unless one is so dim that it would hardly show.
static void suit_frame(stp_volume_look *look, const stp_volume *volume, double time) {
    const double *range = volume->histogram_range,
                 highest = volume->frame_highest[volume_frame(volume, time)],
                 share = (highest - range[0]) / (range[1] - range[0]);
    if (!(highest < look->opacity.points[1].value && share > 0 && share < 1))
        return;
    look->threshold = range[0] + (look->threshold - range[0]) * share;
    move_curve(&look->opacity, share, range[0] * (1 - share));
    move_curve(&look->colors, share, range[0] * (1 - share));
}

// Attenuation in step with the value, so that a typical ray keeps a third of its light.
static void set_xray_curve(stp_volume_look *look, const subject *found) {
    enum { POINTS = 5 };
    const double *range = found->volume->histogram_range;
    double start = found->hounsfield ? -700 : (range[0] + found->background) / 2, mean;
    count_from(found->volume, found->background, &mean);
    look->opacity.count = POINTS;
    for (int i = 0; i < POINTS; i++) {
        double above = fmax(range[1] - start, 1e-30) * i / (POINTS - 1);
        look->opacity.points[i] = (stp_curve_point){
            start + above, 1 - exp(-0.8 * above / fmax(mean - start, 1e-30) * found->length / found->path),
            0};
    }
}

static void set_window(stp_volume_look *look, const subject *found, const char *preset) {
    static const struct {
        const char *preset;
        double window[2];
    } CT_WINDOWS[] = {{"bone", {-450, 1050}}, {"vessels", {-50, 600}}, {"skin", {-160, 240}}};
    const stp_volume *volume = found->volume;
    bool projects = look->mode == STP_VOLUME_MIP;
    look->window[0] = found->hounsfield ? fmax(projects ? -200 : -450, volume->histogram_range[0])
                                        : quantile(volume, -INFINITY, 0.005);
    look->window[1] = quantile(volume, found->background,
                               projects            ? 0.9995
                               : found->hounsfield ? 0.98
                                                   : 0.995);
    if (!(look->window[1] > look->window[0]))
        memcpy(look->window, volume->histogram_range, sizeof look->window);
    if (!projects && fabs(volume->window[1] - volume->window[0]) > 0)
        memcpy(look->window, volume->window, sizeof look->window);
    for (size_t i = 0; found->hounsfield && i < G_N_ELEMENTS(CT_WINDOWS); i++)
        if (strcmp(preset, CT_WINDOWS[i].preset) == 0)
            memcpy(look->window, CT_WINDOWS[i].window, sizeof look->window);
}

stp_volume_mode volume_mode(const layer_entry *layer) {
    const stp_layer_style *style = &layer->style;
    const char *const *names = stp_option_find(stp_layer_options(), "volume-mode")->choices + 1;
    for (stp_volume_mode mode = 0; names[mode]; mode++)
        if (strcmp(style->volume_mode, names[mode]) == 0)
            return mode;
    const int *dims = layer->voxels->grid.dims;
    return style->opacity_curve.count > 0 ? STP_VOLUME_COMPOSITE
           : !isnan(style->threshold)     ? STP_VOLUME_SURFACE
           : MIN(MIN(dims[0], dims[1]), dims[2]) <= MOST_THIN_VOXELS && strcmp(style->preset, "auto") == 0
               ? STP_VOLUME_SLICES
               : STP_VOLUME_COMPOSITE;
}

// A mask or a phantom also has few values, so they alone make a label map only of a scan's companion.
static bool shows_labels(const stp_scene *scene, const layer_entry *layer) {
    const stp_layer_style *style = &layer->style;
    if (strcmp(style->labels, "auto") != 0 || layer->voxels->grid.channels > 1)
        return style->labels[0] == 'y' && layer->voxels->grid.channels == 1;
    bool has_scan = false;
    for (size_t i = 0; i < scene->layers->len; i++) {
        const stp_volume *other = scene_layer(scene, i)->voxels;
        has_scan |= other && !other->looks_like_labels && !other->labels;
    }
    return has_scan ? layer->voxels->labels || layer->voxels->looks_like_labels
                    : layer->voxels->labels && isnan(style->threshold) && style->opacity_curve.count == 0;
}

static bool covers_labels(const stp_scene *scene) {
    for (size_t i = 0; i < scene->layers->len; i++)
        if (scene_layer(scene, i)->voxels && scene_layer(scene, i)->visible &&
            shows_labels(scene, scene_layer(scene, i)))
            return true;
    return false;
}

void volume_look(const stp_scene *scene, const layer_entry *layer, stp_volume_look *out) {
    const stp_layer_style *style = &layer->style;
    const subject found = study(layer->voxels);
    *out = (stp_volume_look){.mode = volume_mode(layer),
                             .labels = shows_labels(scene, layer),
                             .opacity_length = style->opacity_curve.count > 0 ? 1 : found.length,
                             .is_signed = is_signed(layer->voxels) && strcmp(style->preset, "auto") == 0};
    apply_preset(out, &found, style->preset);
    set_window(out, &found, style->preset);
    if (!found.hounsfield && layer->voxels->grid.frames > 1)
        suit_frame(out, layer->voxels, style->time);
    if (out->is_signed)
        set_signed_curves(out, &found);
    else if (out->mode == STP_VOLUME_XRAY)
        set_xray_curve(out, &found);
    else if (covers_labels(scene)) // so that they can be seen inside it
        out->opacity.points[1].opacity = 1 - exp(-1.5 * found.length / found.path);
    if (!isnan(style->threshold) && out->is_signed && style->threshold != 0) {
        move_curve(&out->opacity, fabs(style->threshold) / out->threshold, 0);
        move_curve(&out->colors, fabs(style->threshold) / out->threshold, 0);
        out->threshold = style->threshold;
    } else if (!isnan(style->threshold)) {
        move_curve(&out->opacity, 1, style->threshold - out->threshold);
        move_curve(&out->colors, 1, style->threshold - out->threshold);
        out->threshold = style->threshold;
    }
    if (style->opacity_curve.count > 0)
        out->opacity = style->opacity_curve;
    if (style->color_curve.count > 0)
        out->colors = style->color_curve;
    if (style->solid_color)
        out->colors = (stp_curve){1, {{0, 0, style->solid_color}}};
    if (!isnan(style->window[0]))
        memcpy(out->window, style->window, sizeof out->window);
    if (out->labels && out->mode != STP_VOLUME_SLICES)
        out->mode = STP_VOLUME_SURFACE;
}

bool look_shows(const stp_volume_look *look, double value) {
    return look->labels                       ? value >= 0.5
           : look->mode == STP_VOLUME_SURFACE ? value >= look->threshold
           : look->mode == STP_VOLUME_MIP
               ? value > fmin(look->window[0], look->window[1]) + fabs(look->window[1] - look->window[0]) / 8
               : look->mode == STP_VOLUME_SLICES || stp_curve_opacity(&look->opacity, value) > 0;
}

bool stp_layer_volume_look(stp_scene *scene, stp_layer_id id, stp_volume_look *out) {
    pthread_mutex_lock(&scene->lock);
    const layer_entry *layer = scene_find_layer(scene, id);
    bool is_volume = layer && layer->voxels;
    if (is_volume)
        volume_look(scene, layer, out);
    pthread_mutex_unlock(&scene->lock);
    return is_volume;
}
