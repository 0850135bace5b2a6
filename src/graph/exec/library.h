/* Shared libraries that are loaded only when a program needs them. */
#ifndef MFL_GRAPH_EXEC_LIBRARY_H
#define MFL_GRAPH_EXEC_LIBRARY_H

#include <meshfold/meshfold.h>

typedef struct mfl_library {
    const char *name;
    const char *setting;      /* a variable that, if set, names the one file to try */
    const char *const *files; /* otherwise these, in order; ends with NULL */
    const char *advice;       /* what to install */
} mfl_library;

typedef struct mfl_import {
    const char *symbol;
    void *function; /* the address of a function pointer */
} mfl_import;

/* Sets the function pointers from the first file that has them all. It stays loaded for good: BLAS
 * libraries start threads and register handlers. MFL_UNSUPPORTED says what to install. */
mfl_status mfl_library_import(const mfl_library *library, const mfl_import *imports, size_t count);

#endif
