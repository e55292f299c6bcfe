#include "base/http.h"

#include "base/shared_library.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#undef curl_easy_setopt
#undef curl_easy_getinfo
#undef curl_multi_setopt

enum { TRIES = 4, CONNECT_SECONDS = 8, STALL_SECONDS = 8, MOST_REDIRECTS = 8, MOST_CONNECTIONS = 8 };
enum { FIRST_PAUSE_US = 150000, ASK_EVERY_MS = 200, WINDOW_BYTES = 64 << 10, SMALL_READ = 4096 };

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_global_init) X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_header) \
    X(curl_easy_cleanup) X(curl_easy_strerror) X(curl_multi_init) X(curl_multi_setopt) \
    X(curl_multi_add_handle) X(curl_multi_remove_handle) X(curl_multi_perform) X(curl_multi_poll) \
    X(curl_multi_info_read)
// clang-format on

static struct { CURL_FUNCTIONS(SHARED_FUNCTION_MEMBER) } curl;

// Idle sets of connections, shared by all files, since the tiles of a survey come from one server.
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static GSList *idle_sessions;
static bool curl_loaded;

static _Thread_local const stp_progress *watcher;

struct http_file {
    pthread_mutex_t lock; // for the window, which turns the many small reads of a header into one request
    uint64_t window_position;
    size_t window_size;
    uint8_t window[WINDOW_BYTES];
};

typedef struct {
    byte_piece piece;
    CURL *handle;
    size_t received;
    bool done;
    char range[48], detail[CURL_ERROR_SIZE];
} transfer;

// What the server says of the whole file.
typedef struct {
    uint64_t size;
    char version[BYTE_SOURCE_VERSION_SIZE];
} remote_state;

bool http_is_url(const char *path) {
    return g_ascii_strncasecmp(path, "http://", 7) == 0 || g_ascii_strncasecmp(path, "https://", 8) == 0;
}

const stp_progress *http_watch(const stp_progress *progress) {
    const stp_progress *before = watcher;
    watcher = progress;
    return before;
}

char *http_public_name(const char *url) {
    const char *host = strstr(url, "//") + 2, *rest = host;
    for (const char *at = host; *at && !strchr("/?#", *at); at++)
        rest = *at == '@' ? at + 1 : rest;
    return g_strdup_printf("%.*s%.*s", (int)(host - url), url, (int)strcspn(rest, "?#"), rest);
}

static CURLM *take_session(stp_error *error) {
    static const char *const NAMES[] = {CURL_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    pthread_mutex_lock(&shared_lock);
    if (!curl_loaded)
        curl_loaded = shared_library_load(CURL_SONAME, NAMES, &curl, error) &&
                      curl.curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    CURLM *session = idle_sessions ? idle_sessions->data : curl_loaded ? curl.curl_multi_init() : NULL;
    idle_sessions = g_slist_remove(idle_sessions, session);
    pthread_mutex_unlock(&shared_lock);
    if (session)
        curl.curl_multi_setopt(session, CURLMOPT_MAX_HOST_CONNECTIONS, (long)MOST_CONNECTIONS);
    return session;
}

static void return_session(CURLM *session) {
    pthread_mutex_lock(&shared_lock);
    idle_sessions = g_slist_prepend(idle_sessions, session);
    pthread_mutex_unlock(&shared_lock);
}

// Taking less than is offered ends the transfer, so a server that ignores the range is not downloaded whole.
static size_t receive_bytes(char *bytes, size_t unit, size_t count, void *user) {
    transfer *job = user;
    size_t size = MIN(unit * count, job->piece.size - job->received);
    memcpy((char *)job->piece.out + job->received, bytes, size);
    job->received += size;
    return size;
}

static void start_transfer(CURLM *session, const char *url, transfer *job) {
    CURL *handle = job->handle = curl.curl_easy_init();
    job->received = 0;
    job->detail[0] = '\0';
    g_snprintf(job->range, sizeof job->range, "%" PRIu64 "-%" PRIu64, job->piece.position,
               job->piece.position + job->piece.size - 1);
    g_autoptr(GString) escaped = g_string_new(url);
    g_string_replace(escaped, " ", "%20", 0); // as a browser does
    curl.curl_easy_setopt(handle, CURLOPT_URL, escaped->str);
    curl.curl_easy_setopt(handle, CURLOPT_RANGE, job->range);
    curl.curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl.curl_easy_setopt(handle, CURLOPT_REDIR_PROTOCOLS_STR,
                          g_ascii_strncasecmp(url, "https", 5) == 0 ? "https" : "http,https");
    curl.curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl.curl_easy_setopt(handle, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl.curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl.curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl.curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl.curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    if (g_getenv("SSL_CERT_FILE")) // the curl program reads it, but the library does not
        curl.curl_easy_setopt(handle, CURLOPT_CAINFO, g_getenv("SSL_CERT_FILE"));
    curl.curl_easy_setopt(handle, CURLOPT_FAILONERROR, 1L);
    curl.curl_easy_setopt(handle, CURLOPT_USERAGENT, "stippel/" STP_VERSION);
    curl.curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, job->detail);
    curl.curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive_bytes);
    curl.curl_easy_setopt(handle, CURLOPT_WRITEDATA, job);
    curl.curl_easy_setopt(handle, CURLOPT_PRIVATE, job);
    curl.curl_multi_add_handle(session, handle);
}

static const char *reply_header(CURL *handle, const char *name) {
    struct curl_header *header = NULL;
    return curl.curl_easy_header(handle, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value
                                                                                          : "";
}

typedef enum { SUCCEEDED, MAY_PASS, HOPELESS } outcome;

static outcome judge_failure(const byte_source *bytes, const transfer *job, CURLcode code, long status,
                             stp_error *error) {
    if (status >= 400) {
        error_set(error, STP_ERROR_IO, "%s: the server answers %ld%s", bytes->name, status,
                  status == 404                    ? " (not found)"
                  : status == 401 || status == 403 ? " (access denied)"
                  : status == 416                  ? " (the file is empty, or has shrunk)"
                                                   : "");
        return status >= 500 || status == 408 || status == 429 ? MAY_PASS : HOPELESS;
    }
    error_set(error, STP_ERROR_IO, "%s: %s", bytes->name,
              code == CURLE_OPERATION_TIMEDOUT ? "the server does not answer in time"
              : job->detail[0]                 ? job->detail
                                               : curl.curl_easy_strerror(code));
    bool passing = code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
                   code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR ||
                   code == CURLE_RECV_ERROR || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
    return passing ? MAY_PASS : HOPELESS;
}

static outcome judge(const byte_source *bytes, transfer *job, CURLcode code, remote_state *state,
                     stp_error *error) {
    long status = 0;
    curl.curl_easy_getinfo(job->handle, CURLINFO_RESPONSE_CODE, &status);
    bool whole_small_file = status == 200 && code == CURLE_OK && job->piece.position == 0;
    if (status == 200 && !whole_small_file) {
        error_set(error, STP_ERROR_IO,
                  "%s: the server does not support range requests; download the file and open that",
                  bytes->name);
        return HOPELESS;
    }
    if (code != CURLE_OK && code != CURLE_WRITE_ERROR)
        return judge_failure(bytes, job, code, status, error);
    // "bytes FIRST-LAST/SIZE"
    const char *range = reply_header(job->handle, "Content-Range"), *slash = strchr(range, '/');
    uint64_t first = whole_small_file ? 0 : g_ascii_strtoull(range + strcspn(range, " "), NULL, 10);
    state->size = whole_small_file ? job->received : slash ? g_ascii_strtoull(slash + 1, NULL, 10) : 0;
    if (code != CURLE_OK || (!whole_small_file && status != 206) || first != job->piece.position ||
        state->size < first || job->received != MIN(job->piece.size, state->size - first)) {
        error_set(error, STP_ERROR_IO, "%s: the server's answer (%ld) is not the range that was asked for",
                  bytes->name, status);
        return HOPELESS;
    }
    g_autofree char *tag = g_strdup(reply_header(job->handle, "ETag"));
    g_snprintf(state->version, sizeof state->version, "%s",
               tag[0] ? tag : reply_header(job->handle, "Last-Modified"));
    if (bytes->size > 0 && (state->size != bytes->size || strcmp(state->version, bytes->version) != 0)) {
        error_set(error, STP_ERROR_IO, "%s: the file changed while it was open; open it again", bytes->name);
        return HOPELESS;
    }
    return SUCCEEDED;
}

static outcome try_once(CURLM *session, const byte_source *bytes, transfer *jobs, size_t count,
                        remote_state *state, stp_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!jobs[i].done)
            start_transfer(session, bytes->path, &jobs[i]);
    outcome worst = SUCCEEDED;
    gint64 asked = g_get_monotonic_time();
    for (int running = 1, queued; running > 0 && worst != HOPELESS;) {
        if (curl.curl_multi_perform(session, &running) != CURLM_OK) {
            error_set(error, STP_ERROR_IO, "%s: the transfer failed", bytes->name);
            worst = HOPELESS;
        }
        for (CURLMsg *message;
             worst != HOPELESS && (message = curl.curl_multi_info_read(session, &queued));) {
            transfer *job = NULL;
            curl.curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &job);
            outcome result = judge(bytes, job, message->data.result, state, error);
            job->done = result == SUCCEEDED;
            worst = MAX(worst, result);
        }
        if (running > 0 && worst != HOPELESS &&
            g_get_monotonic_time() - asked >= (gint64)ASK_EVERY_MS * 1000) {
            asked = g_get_monotonic_time();
            worst = progress_report(watcher, 0, error) ? worst : HOPELESS;
        }
        if (running > 0 && worst != HOPELESS)
            curl.curl_multi_poll(session, NULL, 0, ASK_EVERY_MS, NULL);
    }
    for (size_t i = 0; i < count; i++) {
        if (jobs[i].handle)
            curl.curl_multi_remove_handle(session, jobs[i].handle);
        g_clear_pointer(&jobs[i].handle, curl.curl_easy_cleanup);
    }
    return worst;
}

static bool fetch(const byte_source *bytes, const byte_piece *pieces, size_t count, remote_state *state,
                  stp_error *error) {
    CURLM *session = take_session(error);
    if (!session)
        return false;
    g_autofree transfer *jobs = g_new0(transfer, count);
    for (size_t i = 0; i < count; i++)
        jobs[i] = (transfer){.piece = pieces[i], .done = pieces[i].size == 0};
    outcome result = MAY_PASS;
    // A server that lets requests time out gets fewer tries, so that the error comes within half a minute.
    for (int tries = 0; result == MAY_PASS && tries < TRIES; tries++) {
        if (tries > 0)
            g_usleep((gulong)FIRST_PAUSE_US << (tries - 1));
        gint64 start = g_get_monotonic_time();
        result = try_once(session, bytes, jobs, count, state, error);
        tries += g_get_monotonic_time() - start > (gint64)STALL_SECONDS * G_USEC_PER_SEC / 2;
    }
    return_session(session);
    return result == SUCCEEDED;
}

static bool move_window(const byte_source *bytes, uint64_t position, remote_state *state, stp_error *error) {
    http_file *remote = bytes->remote;
    remote->window_size = 0;
    if (!fetch(bytes, &(byte_piece){position, WINDOW_BYTES, remote->window}, 1, state, error))
        return false;
    remote->window_position = position;
    remote->window_size = MIN(WINDOW_BYTES, state->size - position);
    return true;
}

bool http_open(byte_source *bytes, stp_error *error) {
    bytes->remote = g_new0(http_file, 1);
    pthread_mutex_init(&bytes->remote->lock, NULL);
    remote_state state = {0};
    if (!move_window(bytes, 0, &state, error))
        return false;
    bytes->size = state.size;
    memcpy(bytes->version, state.version, sizeof bytes->version);
    return true;
}

void http_close(http_file *remote) {
    g_free(remote);
}

bool http_read(const byte_source *bytes, const byte_piece *pieces, size_t count, stp_error *error) {
    http_file *remote = bytes->remote;
    remote_state state = {0};
    if (bytes->size <= WINDOW_BYTES) { // the window holds it all
        for (size_t i = 0; i < count; i++)
            memcpy(pieces[i].out, remote->window + pieces[i].position, pieces[i].size);
        return true;
    }
    if (count > 1 || pieces->size > SMALL_READ)
        return fetch(bytes, pieces, count, &state, error);
    pthread_mutex_lock(&remote->lock);
    bool held = pieces->position >= remote->window_position &&
                pieces->position + pieces->size <= remote->window_position + remote->window_size;
    held = held || pieces->size == 0 || move_window(bytes, pieces->position, &state, error);
    if (held && pieces->size > 0)
        memcpy(pieces->out, remote->window + (pieces->position - remote->window_position), pieces->size);
    pthread_mutex_unlock(&remote->lock);
    return held;
}
