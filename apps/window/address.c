#include "window/address.h"

#include <glib.h>

bool is_web_address(const char *path) {
    const char *scheme = g_uri_peek_scheme(path);
    return g_strcmp0(scheme, "http") == 0 || g_strcmp0(scheme, "https") == 0;
}

char *address_without_secrets(const char *url) {
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    return parts
               ? g_uri_to_string_partial(parts, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT)
               : NULL;
}

char *short_name_of(const char *path) {
    g_autofree char *shown = is_web_address(path) ? address_without_secrets(path) : g_strdup(path);
    return g_filename_display_basename(shown ? shown : "the URL");
}
