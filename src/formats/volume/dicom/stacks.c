// Groups images into stacks, and sorts each by position, since neither names nor numbers can be trusted.
#include "formats/volume/dicom/dicom.h"

#include <string.h>

static const double SAME_DEPTH_MM = 1e-4, SAME_DIRECTION = 2e-3;

static dicom_image make_image(const dicom_file *file, size_t index) {
    const bool own = index < file->planes->len;
    dicom_image image = {file, index, own ? g_array_index(file->planes, dicom_plane, index) : file->shared,
                         0};
    double axes[3][3], *position = image.plane.position;
    const bool oriented = plane_axes(&image.plane, axes);
    if (!own || isnan(position[0])) { // the file's position is that of its first image
        const double *offsets = file->offsets && index < file->offsets->len
                                    ? (double *)(void *)file->offsets->data
                                    : NULL,
                     offset = offsets                        ? offsets[index] - offsets[0]
                              : file->frame_milliseconds > 0 ? 0
                                                             : (double)index * plane_slice_step(&image.plane);
        vector_add_scaled(position, file->shared.position, axes[2], offset);
    }
    if (!oriented || !(vector_length(position) < 1e12))
        position[0] = NAN;
    return image;
}

static bool all_near(const double *a, const double *b, size_t count, double tolerance) {
    for (size_t i = 0; i < count; i++)
        if (isnan(a[i]) != isnan(b[i]) || fabs(a[i] - b[i]) > tolerance)
            return false;
    return true;
}

static bool belong_together(const dicom_image *a, const dicom_image *b) {
    return a->file->rows == b->file->rows && a->file->columns == b->file->columns &&
           a->file->samples == b->file->samples &&
           isnan(a->plane.position[0]) == isnan(b->plane.position[0]) &&
           all_near(a->plane.orientation, b->plane.orientation, 6, SAME_DIRECTION) &&
           all_near(a->plane.pixel_spacing, b->plane.pixel_spacing, 2,
                    fabs(a->plane.pixel_spacing[0]) * 1e-3) &&
           strcmp(a->file->series_uid, b->file->series_uid) == 0 &&
           all_near(&a->file->series_number, &b->file->series_number, 1, 0);
}

// Only the latest stacks are tried, once there are so many that the search would not end.
static void add_image(GArray *stacks, const dicom_image *image) {
    enum { MOST_TRIED = 4096 };
    for (size_t back = 1; back <= MIN(stacks->len, MOST_TRIED); back++) {
        dicom_stack *stack = &g_array_index(stacks, dicom_stack, stacks->len - back);
        if (belong_together(stack_image(stack, 0), image)) {
            g_array_append_vals(stack->images, image, 1);
            return;
        }
    }
    dicom_stack stack = {g_array_new(FALSE, FALSE, sizeof *image),
                         .placed = !isnan(image->plane.position[0])};
    g_array_append_vals(stack.images, image, 1);
    g_array_append_val(stacks, stack);
}

// NAN comes first.
static int compare_keys(const double (*pairs)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double a = fmax(pairs[i][0], -INFINITY), b = fmax(pairs[i][1], -INFINITY);
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

static int compare_images(const void *first, const void *second) {
    const dicom_image *a = first, *b = second;
    const double keys[][2] = {{a->depth, b->depth},
                              {a->plane.time_index, b->plane.time_index},
                              {a->file->echo, b->file->echo},
                              {a->file->acquisition, b->file->acquisition},
                              {a->file->instance, b->file->instance}};
    return compare_keys(keys, G_N_ELEMENTS(keys));
}

static bool is_copy(const dicom_image *a, const dicom_image *b) {
    return a->file != b->file && a->index == b->index && a->file->instance_uid[0] &&
           compare_images(a, b) == 0 && strcmp(a->file->instance_uid, b->file->instance_uid) == 0;
}

// The sorts are stable, so the order of files and of their images breaks ties.
static void sort_by_depth(dicom_stack *stack) {
    dicom_image *images = (dicom_image *)(void *)stack->images->data;
    double axes[3][3];
    plane_axes(&images->plane, axes);
    for (size_t i = 0; stack->placed && i < stack->images->len; i++)
        images[i].depth = vector_dot(images[i].plane.position, axes[2]);
    g_array_sort(stack->images, compare_images);
    const double tolerance =
        fmax(SAME_DEPTH_MM, fmin(plane_slice_step(&images->plane), images->plane.pixel_spacing[0]) / 50);
    for (size_t i = 1; i < stack->images->len; i++)
        if (images[i].depth - images[i - 1].depth < tolerance)
            images[i].depth = images[i - 1].depth;
    g_array_sort(stack->images, compare_images);
    guint kept = 1;
    for (size_t i = 1; i < stack->images->len; i++)
        if (!is_copy(&images[i], &images[kept - 1]))
            images[kept++] = images[i];
    g_array_set_size(stack->images, kept);
    for (size_t i = 0; !stack->placed && !(images->file->frame_milliseconds > 0) && i < kept; i++)
        images[i].depth = (double)i;
}

// There are as many frames as every depth has images.
static void split_into_frames(dicom_stack *stack) {
    dicom_image *images = (dicom_image *)(void *)stack->images->data;
    const size_t count = stack->images->len;
    stack->frames = count;
    for (size_t i = 1, first = 0; i <= count; i++) {
        if (i == count || images[i].depth != images[first].depth) {
            stack->frames = MIN(stack->frames, i - first);
            stack->depths++;
            first = i;
        }
    }
    guint kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept < stack->frames || images[kept - stack->frames].depth != images[i].depth)
            images[kept++] = images[i];
    stack->left_out = count - kept;
    g_array_set_size(stack->images, kept);
}

static int compare_stacks(const void *first, const void *second) {
    const dicom_stack *a = first, *b = second;
    const dicom_file *of_a = stack_image(a, 0)->file, *of_b = stack_image(b, 0)->file;
    const double keys[][2] = {
        {b->images->len * of_b->rows * of_b->columns, a->images->len * of_a->rows * of_a->columns},
        {of_a->series_number, of_b->series_number}};
    // A scout may have more pixels than a scan, but it is no volume.
    return (a->depths > 2) != (b->depths > 2) ? (a->depths > 2 ? -1 : 1)
                                              : compare_keys(keys, G_N_ELEMENTS(keys));
}

static void clear_stack(void *stack) {
    g_array_unref(((dicom_stack *)stack)->images);
}

GArray *dicom_make_stacks(const dicom_file *files, size_t count) {
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(dicom_stack));
    g_array_set_clear_func(stacks, clear_stack);
    for (const dicom_file *file = files; file < files + count; file++) {
        for (size_t i = 0; i < file->image_count; i++) {
            dicom_image image = make_image(file, i);
            add_image(stacks, &image);
        }
    }
    for (size_t i = 0; i < stacks->len; i++) {
        sort_by_depth(&g_array_index(stacks, dicom_stack, i));
        split_into_frames(&g_array_index(stacks, dicom_stack, i));
    }
    g_array_sort(stacks, compare_stacks);
    return stacks;
}
