#include "graph/exec/library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/error.h"
#include "base/setting.h"

/* On failure dlerror has the reason. */
static bool import_from(const char *file, const mfl_import *imports, size_t count) {
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; handle && i < count; i++) {
        void *address = dlsym(handle, imports[i].symbol);
        if (!address)
            return false;
        memcpy(imports[i].function, &address, sizeof address);
    }
    return handle != NULL;
}

mfl_status mfl_library_import(const mfl_library *library, const mfl_import *imports, size_t count) {
    const char *const chosen[] = {mfl_setting_text(library->setting), NULL};
    const char *const *files = chosen[0] ? chosen : library->files;
    for (size_t i = 0; files[i]; i++) {
        if (import_from(files[i], imports, count))
            return MFL_OK;
        if (i == 0) /* the file that the advice is about */
            mfl_message_set("%s", dlerror());
    }
    return mfl_context(MFL_UNSUPPORTED,
                       "matrix products need %s; install %s, or set %s to the library's path",
                       library->name, library->advice, library->setting);
}
