// Videos, by feeding raw frames to ffmpeg. It writes into a file that has no name until it is complete.
#include "stippel/picture.h"

#include "base/output_file.h"
#include "base/text.h"
#include "stippel/option.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Players want even sides, and take HD video to be BT.709.
#define FOR_PLAYERS                                                                                          \
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 "

static const struct {
    const char *extension, *arguments;
} CONTAINERS[] = {
    {".mp4", FOR_PLAYERS "-crf 18 -preset veryfast -movflags +faststart -f mp4"},
    {".mov", FOR_PLAYERS "-crf 18 -preset veryfast -f mov"},
    {".mkv", FOR_PLAYERS "-crf 18 -preset veryfast -f matroska"},
    {".webm", FOR_PLAYERS "-crf 28 -b:v 0 -deadline realtime -cpu-used 6 -f webm"},
    {".gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse -f gif"},
};

struct stp_video {
    output_file file;
    GPid process;
    int frames, messages; // descriptors
    int width, height;
};

static const char *container_arguments(const char *path) {
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(CONTAINERS); i++)
        if (g_ascii_strcasecmp(dot, CONTAINERS[i].extension) == 0)
            return CONTAINERS[i].arguments;
    return NULL;
}

bool stp_names_video(const char *path) {
    return container_arguments(path) != NULL;
}

// A terminal sends Ctrl-C to the whole group, and the caller may still want to finish the video.
static void leave_process_group(void *unused) {
    (void)unused;
    setpgid(0, 0);
}

// A socket, because writing to a pipe whose reader has gone would end this process.
static bool start_ffmpeg(stp_video *video, const char *path, double frames_per_second, stp_error *error) {
    g_autofree char *line = g_strdup_printf(
        "ffmpeg -v error -y -f rawvideo -pix_fmt bgr0 -s %dx%d -r %s -i - %s /proc/self/fd/3", video->width,
        video->height, stp_format_number((char[STP_NUMBER_TEXT_SIZE]){0}, frames_per_second),
        container_arguments(path));
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    int ends[2];
    video->messages = memfd_create("ffmpeg", MFD_CLOEXEC);
    if (video->messages < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, STP_ERROR_IO, "%s: cannot start ffmpeg: %s", path, g_strerror(errno));
    video->frames = ends[0];
    g_autoptr(GError) failure = NULL;
    g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)arguments, NULL,
                                     G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, leave_process_group,
                                     NULL, ends[1], video->messages, video->messages, &video->file.descriptor,
                                     (int[]){3}, 1, &video->process, NULL, NULL, NULL, &failure);
    close(ends[1]);
    return !failure ||
           FAIL(error, STP_ERROR_IO,
                "%s: a video needs ffmpeg, which %s; a name that ends in .png gives numbered pictures", path,
                failure->code == G_SPAWN_ERROR_NOENT ? "is not installed" : "cannot be started");
}

stp_video *stp_video_create(const char *path, int width, int height, double frames_per_second,
                            stp_error *error) {
    stp_video *video = g_new(stp_video, 1);
    *video = (stp_video){
        .file = {.descriptor = -1}, .frames = -1, .messages = -1, .width = width, .height = height};
    if (!(stp_names_video(path) ||
          FAIL(error, STP_ERROR_ARGUMENT, "%s: a video is .mp4, .mov, .mkv, .webm or .gif", path)) ||
        !output_open(&video->file, path, error) || !start_ffmpeg(video, path, frames_per_second, error))
        g_clear_pointer(&video, stp_video_destroy);
    return video;
}

static bool wait_for_ffmpeg(stp_video *video, stp_error *error) {
    int status = -1;
    if (video->frames >= 0)
        close(video->frames);
    while (video->process > 0 && waitpid(video->process, &status, 0) < 0 && errno == EINTR)
        continue;
    video->frames = -1;
    video->process = 0;
    // It does not always exit with a failure when the disk is full, but it says so.
    char said[400] = "", cause[400];
    bool spoke = pread(video->messages, said, sizeof said - 1, 0) > 0;
    text_copy(cause, sizeof cause, said, SIZE_MAX);
    return (status == 0 && !spoke) ||
           FAIL(error, STP_ERROR_IO, "%s: ffmpeg failed: %s", video->file.name, cause);
}

bool stp_video_add(stp_video *video, const stp_picture *frame, stp_error *error) {
    if (frame->width != video->width || frame->height != video->height)
        return FAIL(error, STP_ERROR_ARGUMENT, "%s: a frame is not of the video's size", video->file.name);
    const char *at = (const char *)frame->pixels,
               *end = (const char *)(frame->pixels + (size_t)frame->width * (size_t)frame->height);
    while (at < end) {
        ssize_t sent = send(video->frames, at, (size_t)(end - at), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return wait_for_ffmpeg(video, error) &&
                   FAIL(error, STP_ERROR_IO, "%s: ffmpeg ended early", video->file.name);
        at += MAX(sent, 0);
    }
    return true;
}

bool stp_video_finish(stp_video *video, stp_error *error) {
    return wait_for_ffmpeg(video, error) && output_commit(&video->file, error);
}

void stp_video_destroy(stp_video *video) {
    if (!video)
        return;
    if (video->process > 0)
        kill(video->process, SIGKILL);
    wait_for_ffmpeg(video, NULL);
    if (video->messages >= 0)
        close(video->messages);
    output_close(&video->file);
    g_free(video);
}
