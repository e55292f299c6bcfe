#include "data/texture.h"

#include "base/bulk.h"

texture *texture_create(int width, int height) {
    texture *image = g_new0(texture, 1);
    image->references = 1;
    for (bool last = false; !last; width = MAX(width / 2, 1), height = MAX(height / 2, 1)) {
        image->levels[image->level_count++] = (texture_level){width, height, NULL};
        image->bytes += (size_t)width * (size_t)height * sizeof(uint32_t);
        last = width == 1 && height == 1;
    }
    uint32_t *pixels = bulk_allocate(image->bytes);
    if (!pixels) {
        g_free(image);
        return NULL;
    }
    for (texture_level *level = image->levels; level < image->levels + image->level_count; level++) {
        level->pixels = pixels;
        pixels += (size_t)level->width * (size_t)level->height;
    }
    return image;
}

static uint32_t mean_of_four(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    const uint32_t mask = 0xFF00FF, half = 0x20002;
    return (((a & mask) + (b & mask) + (c & mask) + (d & mask) + half) >> 2 & mask) |
           (((a >> 8 & mask) + (b >> 8 & mask) + (c >> 8 & mask) + (d >> 8 & mask) + half) << 6 & ~mask);
}

static void halve(const texture_level *from, const texture_level *to) {
    size_t across = from->width > 1, down = from->height > 1 ? (size_t)from->width : 0;
    for (size_t y = 0; y < (size_t)to->height; y++) {
        const uint32_t *restrict above = from->pixels + 2 * y * down, *restrict below = above + down;
        uint32_t *restrict out = to->pixels + y * (size_t)to->width;
        for (size_t x = 0; x < (size_t)to->width; x++)
            out[x] = mean_of_four(above[2 * x], above[2 * x + across], below[2 * x], below[2 * x + across]);
    }
}

void texture_finish(texture *image) {
    const texture_level *first = image->levels;
    uint32_t common = UINT32_MAX;
    for (size_t i = 0; i < (size_t)first->width * (size_t)first->height; i++)
        common &= first->pixels[i];
    image->see_through = common >> 24 != 255;
    for (int level = 1; level < image->level_count; level++)
        halve(&image->levels[level - 1], &image->levels[level]);
}

texture *texture_keep(texture *image) {
    if (image)
        atomic_fetch_add(&image->references, 1);
    return image;
}

void texture_release(texture *image) {
    if (!image || atomic_fetch_sub(&image->references, 1) != 1)
        return;
    bulk_free(image->levels[0].pixels, image->bytes);
    g_bytes_unref(image->file);
    g_free(image);
}
