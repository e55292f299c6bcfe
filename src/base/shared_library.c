#include "base/shared_library.h"

#include <dlfcn.h>
#include <string.h>

bool shared_library_load(const char *soname, const char *const *names, void *functions, stp_error *error) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; library && names[i]; i++) {
        void *function = dlsym(library, names[i]);
        memcpy((char *)functions + i * sizeof function, &function, sizeof function);
        if (!function)
            library = NULL;
    }
    return library ? true : FAIL(error, STP_ERROR_IO, "%s", dlerror());
}
