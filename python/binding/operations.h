#ifndef MESHFOLD_PYTHON_OPERATIONS_H
#define MESHFOLD_PYTHON_OPERATIONS_H

#include "binding.h"

#include <meshfold/builder.h>

/* Makes the call of builder.h that arguments[0] names, without its prefix, on the other arguments.
 * Tensors and arrays come as addresses. Gives the tensor made, if any; may raise an exception. */
mfl_tensor *build_operation(mfl_draft *draft, PyObject *const *arguments, Py_ssize_t given);

#endif
