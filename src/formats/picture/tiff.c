// Writing TIFF of 32-bit floats. libtiff is loaded when first needed.
#include "base/shared_library.h"
#include "formats/geotiff_keys.h"
#include "formats/picture/writers.h"

#include <errno.h>
#include <pthread.h>
#include <tiffio.h>

enum { ROWS_PER_STRIP = 16, PIXEL_SCALE_TAG = 33550, TIE_POINT_TAG = 33922 };
static const double MOST_CLASSIC_BYTES = 4e9; // beyond that, offsets need BigTIFF's 64 bits

#define TIFF_FUNCTIONS(X)                                                                                    \
    X(TIFFOpenOptionsAlloc)                                                                                  \
    X(TIFFOpenOptionsSetErrorHandlerExtR)                                                                    \
    X(TIFFOpenOptionsFree)                                                                                   \
    X(TIFFFdOpenExt)                                                                                         \
    X(TIFFMergeFieldInfo)                                                                                    \
    X(TIFFSetField)                                                                                          \
    X(TIFFWriteEncodedStrip)                                                                                 \
    X(TIFFFlush)                                                                                             \
    X(TIFFCleanup)

static struct { TIFF_FUNCTIONS(SHARED_FUNCTION_MEMBER) } tiff;
static stp_error library_failure;

static void load_library(void) {
    static const char *const NAMES[] = {TIFF_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    shared_library_load(TIFF_SONAME, NAMES, &tiff, &library_failure);
}

// libtiff would print its messages, which leave out the cause, such as a full disk.
static int note_cause(TIFF *file, void *user, const char *module, const char *format, va_list arguments) {
    (void)file, (void)module, (void)format, (void)arguments;
    int *cause = user;
    if (!*cause)
        *cause = errno;
    return 1;
}

static bool mark_no_data(TIFF *file) {
    static const TIFFFieldInfo NO_DATA = {
        TIFFTAG_GDAL_NODATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII,
        FIELD_CUSTOM,        true,          false,         "GDALNoDataValue"};
    return tiff.TIFFMergeFieldInfo(file, &NO_DATA, 1) == 0 &&
           tiff.TIFFSetField(file, TIFFTAG_GDAL_NODATA, "nan");
}

static bool place_on_map(TIFF *file, const map_placement *place) {
    static const TIFFFieldInfo FIELDS[] = {
        {PIXEL_SCALE_TAG, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_DOUBLE, FIELD_CUSTOM, true, true,
         "GeoPixelScale"},
        {TIE_POINT_TAG, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_DOUBLE, FIELD_CUSTOM, true, true, "GeoTiePoints"},
        {DIRECTORY_TAG, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_SHORT, FIELD_CUSTOM, true, true,
         "GeoKeyDirectory"},
        {TEXT_TAG, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII, FIELD_CUSTOM, true, false, "GeoASCIIParams"},
    };
    uint16_t directory[MOST_WRITTEN_KEY_VALUES];
    g_autofree char *text = NULL;
    const size_t count = crs_to_geotiff(place->system, directory, &text);
    return tiff.TIFFMergeFieldInfo(file, FIELDS, G_N_ELEMENTS(FIELDS)) == 0 &&
           tiff.TIFFSetField(file, PIXEL_SCALE_TAG, 3, (double[3]){place->pixel[0], place->pixel[1], 0}) &&
           tiff.TIFFSetField(file, TIE_POINT_TAG, 6,
                             (double[6]){[3] = place->north_west[0], place->north_west[1]}) &&
           (count == 0 || tiff.TIFFSetField(file, DIRECTORY_TAG, (int)count, directory)) &&
           (!text || tiff.TIFFSetField(file, TEXT_TAG, text));
}

// There is no predictor, which several readers lack for floats.
static bool describe(TIFF *file, const stp_float_picture *picture) {
    const int tags[][2] = {
        {TIFFTAG_IMAGEWIDTH, picture->width},
        {TIFFTAG_IMAGELENGTH, picture->height},
        {TIFFTAG_SAMPLESPERPIXEL, picture->channels},
        {TIFFTAG_BITSPERSAMPLE, 32},
        {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP},
        {TIFFTAG_PHOTOMETRIC, picture->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_ROWSPERSTRIP, ROWS_PER_STRIP},
        {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
        {TIFFTAG_ZIPQUALITY, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
        if (!tiff.TIFFSetField(file, (uint32_t)tags[i][0], tags[i][1]))
            return false;
    if (picture->channels == 4)
        return tiff.TIFFSetField(file, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_ASSOCALPHA});
    return picture->channels == 3 || mark_no_data(file);
}

bool tiff_write(output_file *output, const stp_float_picture *picture, stp_error *error) {
    return geotiff_write(output, picture, NULL, error);
}

bool geotiff_write(output_file *output, const stp_float_picture *picture, const map_placement *place,
                   stp_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (library_failure.code != STP_OK)
        return FAIL(error, STP_ERROR_IO, "%s: %s", output->name, library_failure.message);
    TIFFOpenOptions *options = tiff.TIFFOpenOptionsAlloc();
    if (!options)
        return FAIL_MEMORY(error, output->name);
    int cause = errno = 0;
    tiff.TIFFOpenOptionsSetErrorHandlerExtR(options, note_cause, &cause);
    const size_t row_values = (size_t)picture->width * (size_t)picture->channels,
                 row_bytes = row_values * sizeof(float);
    TIFF *file =
        tiff.TIFFFdOpenExt(output->descriptor, output->name,
                           (double)row_bytes * picture->height > MOST_CLASSIC_BYTES ? "w8" : "w", options);
    tiff.TIFFOpenOptionsFree(options);
    bool written = file && describe(file, picture) && (!place || place_on_map(file, place));
    for (int y = 0; written && y < picture->height; y += ROWS_PER_STRIP)
        written = tiff.TIFFWriteEncodedStrip(
                      file, (uint32_t)y / ROWS_PER_STRIP, picture->values + (size_t)y * row_values,
                      (tmsize_t)row_bytes * MIN(ROWS_PER_STRIP, picture->height - y)) >= 0;
    written = written && tiff.TIFFFlush(file);
    if (file)
        tiff.TIFFCleanup(file); // unlike TIFFClose, it leaves the descriptor open
    return written ||
           FAIL(error, STP_ERROR_IO, "%s: cannot write: %s", output->name, g_strerror(cause ? cause : EIO));
}
