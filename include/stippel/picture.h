// Pixels in memory, and as a file.
#pragma once

#include "stippel/base.h"

enum { STP_PICTURE_MAX_SIDE = 16384 };

// Rows from the top, without gaps. A pixel is 0xAARRGGBB with premultiplied alpha, as in cairo.
typedef struct {
    int width, height;
    uint32_t *pixels;
} stp_picture;

bool stp_picture_create(stp_picture *picture, int width, int height, stp_error *error);
void stp_picture_free(stp_picture *picture);

// Whether the name ends in ".png", ".jpg", ".jpeg" or ".ppm", in any letter case.
bool stp_names_picture(const char *path);

// The name picks the format. One without alpha puts a transparent picture on white. An existing file is
// replaced only by a complete one.
bool stp_picture_save(const stp_picture *picture, const char *path, stp_error *error);

// Linear light, or other numbers, with rows from the top. A pixel has one value, or red, green, blue and
// perhaps a premultiplied alpha.
typedef struct {
    int width, height, channels;
    float *values;
} stp_float_picture;

bool stp_float_picture_create(stp_float_picture *picture, int width, int height, int channels,
                              stp_error *error);
void stp_float_picture_free(stp_float_picture *picture);

// Whether the name ends in ".tif", ".tiff", ".exr", ".pfm" or ".hdr", in any letter case.
bool stp_names_float_picture(const char *path);

// As stp_picture_save. One channel is depth, with NAN for nothing. All formats keep every bit but ".hdr",
// which has no more than 8 bits a channel, and so refuses depths and negative values.
bool stp_float_picture_save(const stp_float_picture *picture, const char *path, stp_error *error);

// Fails if no file could be saved there now. Nothing is written.
bool stp_check_writable(const char *path, stp_error *error);

// A video, written by the ffmpeg program. The file appears, or is replaced, only when it is finished.
typedef struct stp_video stp_video;

// Whether the name ends in ".mp4", ".mov", ".mkv", ".webm" or ".gif".
bool stp_names_video(const char *path);

stp_video *stp_video_create(const char *path, int width, int height, double frames_per_second,
                            stp_error *error);
bool stp_video_add(stp_video *video, const stp_picture *frame, stp_error *error);
bool stp_video_finish(stp_video *video, stp_error *error);
void stp_video_destroy(stp_video *video);
