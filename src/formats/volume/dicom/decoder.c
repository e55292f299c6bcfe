#include "formats/volume/dicom/decoder.h"

#include "formats/volume/dicom/decoder_protocol.h"
#include "formats/volume/dicom/jpeg_colors.h"

#include "base/path.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// A socket, since writing to a pipe whose reader has crashed would raise SIGPIPE.
static bool start(dicom_decoder *decoder, const char *name, stp_error *error) {
    g_autofree char *program = path_beside_program("stippel-dicom");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, STP_ERROR_IO, "%s: %s", name, g_strerror(errno));
    g_autoptr(GError) failure = NULL;
    GPid process = 0;
    const bool started = g_spawn_async_with_fds(NULL, (char *[]){program, NULL}, NULL,
                                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL |
                                                    G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                                                NULL, NULL, &process, ends[1], ends[1], -1, &failure);
    close(ends[1]);
    if (started)
        *decoder = (dicom_decoder){process, ends[0]};
    else
        close(ends[0]);
    return started || FAIL(error, STP_ERROR_IO, "%s: it is compressed, and the decoder cannot start: %s",
                           name, failure->message);
}

void decoder_stop(dicom_decoder *decoder) {
    if (!decoder->process)
        return;
    shutdown(decoder->socket, SHUT_RDWR);
    close(decoder->socket);
    TEMP_FAILURE_RETRY(waitpid(decoder->process, NULL, 0));
    *decoder = (dicom_decoder){0};
}

static bool exchange(const dicom_decoder *decoder, bool sending, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        char *rest = (char *)bytes + done;
        ssize_t moved = sending ? send(decoder->socket, rest, size - done, MSG_NOSIGNAL)
                                : recv(decoder->socket, rest, size - done, MSG_WAITALL);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += moved > 0 ? (size_t)moved : 0;
    }
    return true;
}

static decoder_request make_request(const dicom_file *file) {
    decoder_request request = {.columns = (uint32_t)file->columns,
                               .rows = (uint32_t)file->rows,
                               .samples = (uint32_t)file->samples,
                               .bits_allocated = (uint32_t)file->bits_allocated,
                               .bits_stored = (uint32_t)file->bits_stored,
                               .is_signed = file->is_signed == 1,
                               .pixel_bytes = dicom_image_bytes(file)};
    g_strlcpy(request.syntax, file->syntax, sizeof request.syntax);
    return request;
}

bool decoder_decode(dicom_decoder *decoder, const dicom_image *image, const byte_source *bytes,
                    uint8_t *pixels, const char **photometric, stp_error *error) {
    const dicom_file *file = image->file;
    const guint *range = &g_array_index(file->first_fragments, guint, image->index);
    const dicom_fragment *fragments = (const dicom_fragment *)(void *)file->fragments->data;
    decoder_request request = make_request(file);
    for (guint i = range[0]; i < range[1]; i++)
        request.packed_bytes += fragments[i].size;
    g_autofree uint8_t *packed = g_try_malloc(request.packed_bytes);
    if (!packed)
        return FAIL_MEMORY(error, bytes->name);
    for (size_t i = range[0], at = 0; i < range[1]; at += fragments[i++].size)
        if (!byte_source_read(bytes, fragments[i].position, fragments[i].size, packed + at, error))
            return false;
    const char *own = jpeg_photometric(packed, request.packed_bytes);
    *photometric = own ? own : *photometric;
    g_strlcpy(request.photometric, file->samples == 1 ? "MONOCHROME2" : *photometric,
              sizeof request.photometric);
    if (!decoder->process && !start(decoder, bytes->name, error))
        return false;
    uint8_t answer = DECODER_FAILED;
    if (exchange(decoder, true, &request, sizeof request) &&
        exchange(decoder, true, packed, request.packed_bytes) && exchange(decoder, false, &answer, 1) &&
        answer == DECODED && exchange(decoder, false, pixels, request.pixel_bytes))
        return true;
    decoder_stop(decoder);
    return FAIL(error, STP_ERROR_FORMAT, "%s: %s", bytes->name,
                answer == DECODER_LACKS_SYNTAX
                    ? "its compression is not RLE, JPEG, JPEG-LS or JPEG 2000, and is not read"
                    : "its compressed pixels are damaged");
}
