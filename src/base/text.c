#include "base/text.h"

#include "stippel/base.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

void text_copy(char *out, size_t size, const void *text, size_t limit) {
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, MIN(limit, size)));
    size_t length = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character))
            character = ' ';
        if (length + (size_t)g_unichar_to_utf8(character, NULL) >= size)
            break;
        length += (size_t)g_unichar_to_utf8(character, out + length);
    }
    out[length] = '\0';
    g_strstrip(out);
}

char *stp_format_count(char out[STP_COUNT_TEXT_SIZE], uint64_t count) {
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *at = out;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    *at = '\0';
    return out;
}
