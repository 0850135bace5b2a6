/* The methods of a group that take lists of counts or operands. */
#ifndef MESHFOLD_PYTHON_LISTS_H
#define MESHFOLD_PYTHON_LISTS_H

#include "binding.h"

PyObject *all_to_all_v(PyObject *self, PyObject *const *arguments, Py_ssize_t given);
PyObject *all_to_all_uneven(PyObject *self, PyObject *const *arguments, Py_ssize_t given);
PyObject *all_reduce_many(PyObject *self, PyObject *const *arguments, Py_ssize_t given);
PyObject *permute(PyObject *self, PyObject *const *arguments, Py_ssize_t given);

#endif
