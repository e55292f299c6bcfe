// Writes what stp_source_read_records gives to standard output, and exits as stippel would.
// usage: dump-records FILE
#include "stippel/source.h"

#include <stdio.h>

static bool write_records(void *record_bytes, const uint8_t *records, size_t count) {
    return fwrite(records, *(size_t *)record_bytes, count, stdout) == count;
}

int main(int count, char **arguments) {
    if (count != 2)
        return 2;
    stp_error error;
    stp_context *context = stp_context_create(&(stp_context_options){0});
    stp_source *source = stp_source_open(context, arguments[1], NULL, &error);
    size_t record_bytes = source ? stp_source_describe(source).record_bytes : 0;
    int status = 1;
    if (source && stp_source_read_records(source, write_records, &record_bytes, &error))
        status = stp_source_damage(source, &error) ? 3 : 0;
    if (status != 0)
        fprintf(stderr, "%s\n", error.message);
    stp_source_close(source);
    stp_context_destroy(context);
    return status;
}
