// Errors, progress, and the context that holds the threads and limits.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STP_VERSION "0.1.0"

typedef enum {
    STP_OK,
    STP_ERROR_IO,       // the system refused a read or a write
    STP_ERROR_FORMAT,   // the file is not what it should be
    STP_ERROR_ARGUMENT, // the caller asked for something that does not exist
    STP_ERROR_MEMORY,
    STP_ERROR_GPU,
    STP_ERROR_CANCELLED,
} stp_error_code;

// Filled by a call that returns false or NULL. Every `stp_error *` may be NULL.
typedef struct {
    stp_error_code code;
    char message[1024]; // UTF-8, one line, starting with the file's name where there is one
    int column;         // of a mistake in a filter, in characters from 1; otherwise 0
} stp_error;

// Told how far a long call is, from 0 to 1. Calls come from any thread, one at a time; returning false
// cancels. Every `const stp_progress *` may be NULL.
typedef struct {
    bool (*report)(void *user, double fraction);
    void *user;
} stp_progress;

// Zero selects the default.
typedef struct {
    int threads;                // default: every core that the process may use
    uint64_t memory_bytes;      // default: half of what is available
    const char *scratch_folder; // default: the first of the usual ones that is on a disk and has room
} stp_context_options;

// Shared by any number of threads. Destroy it after everything that was made from it.
typedef struct stp_context stp_context;

stp_context *stp_context_create(const stp_context_options *options);
void stp_context_destroy(stp_context *context);

// Writes "1,234,567" and returns `out`.
enum { STP_COUNT_TEXT_SIZE = 32 };
char *stp_format_count(char out[STP_COUNT_TEXT_SIZE], uint64_t count);

// Reads a size such as "512M" or "4G", in powers of 1024.
bool stp_parse_size(const char *text, uint64_t *bytes);
