#include "scene/point_filter.h"

#include "base/endian.h"

bool point_filter_check(const filter *where, const stp_scene *scene, stp_error *error) {
    g_autoptr(GPtrArray) layouts = g_ptr_array_new();
    for (size_t i = 0; where->count > 0 && i < scene->clouds->len; i++)
        for (size_t file = 0; file < scene_cloud(scene, i)->file_count; file++)
            g_ptr_array_add(layouts, &scene_cloud(scene, i)->files[file].layout);
    return filter_check(where, (const schema *const *)layouts->pdata, layouts->len, error);
}

// `passes` has room for the next multiple of eight points.
static void find_passes(const point_filter *shown, const cloud_file *file, const block *points,
                        uint8_t *passes) {
    if (shown->where.count > 0)
        filter_apply(&shown->where, points->layout, points->columns, points->count, passes);
    else
        memset(passes, 1, points->count);
    memset(passes + points->count, 0, -points->count % 8);
    if (!shown->hides_classes || !file->classes)
        return;
    const uint8_t *column = points->columns[file->classes->column];
    unsigned shift = file->classes->shift, mask = field_mask(file->classes);
    for (size_t i = 0; i < points->count; i++) {
        unsigned code = column[i] >> shift & mask;
        passes[i] &= ~(shown->hidden_classes[code / 64] >> code % 64) & 1;
    }
}

static void note_classes(point_filter *shown, const cloud_file *file, const block *points,
                         const uint8_t *passes) {
    const uint8_t *column = file->classes ? points->columns[file->classes->column] : passes;
    unsigned shift = file->classes ? file->classes->shift : 0,
             mask = file->classes ? field_mask(file->classes) : 0;
    bool met[2 * STP_CLASS_COUNT] = {0}; // the second half is for the points that pass
    for (size_t i = 0; i < points->count; i++)
        met[passes[i] * STP_CLASS_COUNT + (column[i] >> shift & mask)] = true;
    for (unsigned code = 0; code < STP_CLASS_COUNT; code++)
        if (met[STP_CLASS_COUNT + code])
            shown->passed_classes[code / 64] |= UINT64_C(1) << code % 64;
}

void point_filter_mark(point_filter *shown, const cloud_file *file, block *points) {
    if (points->shown_stamp == shown->stamp)
        return;
    points->shown_stamp = shown->stamp;
    uint8_t passes[MAX_RUN_POINTS];
    find_passes(shown, file, points, passes);
    if (shown->where.count > 0)
        note_classes(shown, file, points, passes);
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    for (size_t first = 0; first < points->count; first += 8)
        points->shown[first / 8] = (uint8_t)(load_u64(passes + first) * 0x0102040810204080U >> 56);
}

static void survey_passes(point_filter *shown, const stp_scene *scene) {
    enum { FEWEST_TO_JUDGE_BY = 50 };
    g_clear_pointer(&shown->passing, g_ptr_array_unref);
    shown->share = 1;
    if (shown->where.count == 0 && !shown->hides_classes)
        return;
    g_autoptr(GPtrArray) subsets = scene_surveys(scene);
    double all = 0, passing = 0;
    size_t passing_samples = 0;
    for (size_t i = 0; i < subsets->len; i++) {
        survey *whole = subsets->pdata[i], *subset = subsets->pdata[i] = survey_begin_subset(whole);
        for (const survey_sample *sample = whole->samples; sample < whole->samples + whole->sample_count;
             sample++) {
            uint8_t passes[MAX_RUN_POINTS];
            find_passes(shown, sample->file, sample->points, passes);
            survey_add_subset(subset, sample, passes);
            size_t count = 0;
            for (size_t point = 0; point < sample->points->count; point++)
                count += passes[point];
            all += sample->points->total;
            passing += (double)count * sample->points->total / sample->points->count;
            passing_samples += count;
        }
        survey_release(whole);
    }
    shown->share = all > 0 ? (float)fmax(passing / all, 1e-9) : 1;
    if (passing_samples >= FEWEST_TO_JUDGE_BY)
        shown->passing = g_steal_pointer(&subsets);
}

bool point_filter_update(point_filter *shown, const stp_scene *scene, const stp_style *style,
                         stp_error *error) {
    static atomic_uint_fast64_t last_stamp;
    bool changed = shown->stamp == 0 || strcmp(shown->text, style->where) != 0 ||
                   memcmp(shown->hidden_classes, style->hidden_classes, sizeof shown->hidden_classes) != 0;
    if (changed) {
        point_filter_free(shown);
        if (!filter_parse(&shown->where, style->where, error))
            return false;
        memcpy(shown->text, style->where, sizeof shown->text);
        for (int word = 0; word < 4; word++)
            shown->hides_classes |= (shown->hidden_classes[word] = style->hidden_classes[word]) != 0;
        shown->stamp = ++last_stamp;
    }
    if (changed || shown->surveys != scene_surveys_stamp(scene))
        survey_passes(shown, scene);
    shown->surveys = scene_surveys_stamp(scene);
    return point_filter_check(&shown->where, scene, error);
}

void point_filter_free(point_filter *shown) {
    filter_free(&shown->where);
    g_clear_pointer(&shown->passing, g_ptr_array_unref);
    *shown = (point_filter){0};
}
