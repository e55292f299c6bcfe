#include "data/proj_library.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static proj_library library;

const proj_library *proj_acquire(stp_error *error) {
    static const char *const NAMES[] = {PROJ_FUNCTIONS(SHARED_FUNCTION_NAME) NULL};
    pthread_mutex_lock(&lock);
    if (!library.context && shared_library_load(PROJ_SONAME, NAMES, &library, error)) {
        library.context = library.proj_context_create();
        library.proj_log_level(library.context, PJ_LOG_NONE);
    }
    if (library.context)
        return &library;
    pthread_mutex_unlock(&lock);
    return NULL;
}

void proj_release(void) {
    pthread_mutex_unlock(&lock);
}
