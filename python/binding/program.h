#ifndef MESHFOLD_PYTHON_PROGRAM_H
#define MESHFOLD_PYTHON_PROGRAM_H

#include "binding.h"

#include <meshfold/program.h>

typedef struct program_object {
    PyObject_HEAD
    mfl_program *native;
} program_object;

extern PyTypeObject *program_type;

/* Takes over `native`, also on failure. */
PyObject *wrap_program(mfl_program *native);

#endif
