/* attention.h and axial.h. A call's description is a tuple, which serves the workspace query and
 * the call alike. */
#include "binding.h"

#include <meshfold/axial.h>

enum { VIEW_STRIDES = 4 };

/* None, or (address, dtype, strides). Strides past the view's are those of its dense vectors. */
static bool read_view(PyObject *object, mfl_view *view) {
    PyObject *strides;
    if (object == Py_None)
        return true;
    if (!unpack_tuple(object, "piT", &view->data, &view->dtype, &PyTuple_Type, &strides))
        return false;
    for (Py_ssize_t axis = 0; axis < PyTuple_Size(strides) && axis < VIEW_STRIDES; axis++) {
        PyObject *stride = PyTuple_GetItem(strides, axis);
        if (!unpack(&stride, 1, "l", &view->strides[axis]))
            return false;
    }
    return true;
}

/* ---- Attention ---- */

static bool read_attention(PyObject *description, mfl_attention *call, mfl_pass *pass) {
    mfl_view *const views[] = {&call->q,    &call->k,         &call->v,      &call->out,
                               &call->mask, &call->pair_bias, &call->d_out,  &call->d_q,
                               &call->d_k,  &call->d_v,       &call->d_mask, &call->d_pair_bias};
    bool backward, on_gpu;
    double scale;
    PyObject *given;
    if (!unpack_tuple(description, "bbnnnnnndbipT", &backward, &on_gpu, &call->batch, &call->rows,
                      &call->queries, &call->heads, &call->head_size, &call->keys, &scale,
                      &call->deterministic, &call->threads, &call->statistics, &PyTuple_Type,
                      &given))
        return false;
    *pass = backward ? MFL_BACKWARD : MFL_FORWARD;
    call->device = on_gpu ? MFL_DEVICE_CUDA : MFL_DEVICE_CPU;
    call->scale = (float)scale;
    for (size_t i = 0; i < (size_t)PyTuple_Size(given) && i < sizeof views / sizeof views[0]; i++)
        if (!read_view(PyTuple_GetItem(given, (Py_ssize_t)i), views[i]))
            return false;
    return true;
}

static PyObject *attention_workspace(PyObject *module, PyObject *const *arguments,
                                     Py_ssize_t given) {
    (void)module;
    mfl_attention attention = {.struct_size = sizeof attention};
    mfl_pass pass;
    PyObject *description;
    size_t bytes;
    if (!unpack(arguments, given, "O", &description) ||
        !read_attention(description, &attention, &pass) ||
        !succeeded(mfl_attention_workspace(&attention, pass, &bytes)))
        return NULL;
    return PyLong_FromSize_t(bytes);
}

static PyObject *attend(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    mfl_attention attention = {.struct_size = sizeof attention};
    mfl_pass pass;
    PyObject *description;
    void *stream;
    if (!unpack(arguments, given, "Opnp", &description, &attention.workspace,
                &attention.workspace_bytes, &stream) ||
        !read_attention(description, &attention, &pass))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const mfl_status status = pass == MFL_FORWARD ? mfl_attention_forward(&attention, stream)
                                                  : mfl_attention_backward(&attention, stream);
    PyEval_RestoreThread(thread);
    return none_or_error(status);
}

static PyObject *axial_attention_workspace(PyObject *module, PyObject *const *arguments,
                                           Py_ssize_t given) {
    (void)module;
    mfl_attention attention = {.struct_size = sizeof attention};
    mfl_pass pass;
    group_object *group;
    PyObject *description;
    size_t bytes;
    if (!unpack(arguments, given, "TO", group_type, &group, &description) ||
        !read_attention(description, &attention, &pass) || !enter_group(group))
        return NULL;
    const bool known =
        succeeded(mfl_axial_attention_workspace(group->native, &attention, pass, &bytes));
    leave_group(group);
    return known ? PyLong_FromSize_t(bytes) : NULL;
}

static PyObject *axial_attend(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    mfl_attention attention = {.struct_size = sizeof attention};
    mfl_pass pass;
    PyObject *group, *description, *stream;
    group_call call;
    if (!unpack(arguments, given, "TOpnO", group_type, &group, &description, &attention.workspace,
                &attention.workspace_bytes, &stream) ||
        !read_attention(description, &attention, &pass) || !begin_call(&call, group, stream))
        return NULL;
    return end_call(&call, pass == MFL_FORWARD
                               ? mfl_axial_attention_forward(call.group, &attention, call.stream)
                               : mfl_axial_attention_backward(call.group, &attention, call.stream));
}

/* ---- The switch ---- */

static bool read_switch(PyObject *description, mfl_switch *tensor, mfl_switch_to *to) {
    bool to_columns;
    PyObject *by_rows, *by_columns;
    if (!unpack_tuple(description, "bnnnnOO", &to_columns, &tensor->batch, &tensor->rows,
                      &tensor->columns, &tensor->channels, &by_rows, &by_columns))
        return false;
    *to = to_columns ? MFL_TO_COLUMNS : MFL_TO_ROWS;
    return read_view(by_rows, &tensor->by_rows) && read_view(by_columns, &tensor->by_columns);
}

static PyObject *axial_switch_workspace(PyObject *module, PyObject *const *arguments,
                                        Py_ssize_t given) {
    (void)module;
    mfl_switch tensor = {.struct_size = sizeof tensor};
    mfl_switch_to to;
    group_object *group;
    PyObject *description;
    size_t bytes;
    if (!unpack(arguments, given, "TO", group_type, &group, &description) ||
        !read_switch(description, &tensor, &to) || !enter_group(group))
        return NULL;
    const bool known = succeeded(mfl_axial_switch_workspace(group->native, &tensor, &bytes));
    leave_group(group);
    return known ? PyLong_FromSize_t(bytes) : NULL;
}

static PyObject *axial_switch(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    mfl_switch tensor = {.struct_size = sizeof tensor};
    mfl_switch_to to;
    PyObject *group, *description, *stream;
    group_call call;
    if (!unpack(arguments, given, "TOpnO", group_type, &group, &description, &tensor.workspace,
                &tensor.workspace_bytes, &stream) ||
        !read_switch(description, &tensor, &to) || !begin_call(&call, group, stream))
        return NULL;
    return end_call(&call, mfl_axial_switch(call.group, &tensor, to, call.stream));
}

bool add_attention(PyObject *module) {
    static PyMethodDef functions[] = {
        FASTCALL("attention_workspace", attention_workspace),
        FASTCALL("attend", attend),
        FASTCALL("axial_attention_workspace", axial_attention_workspace),
        FASTCALL("axial_attend", axial_attend),
        FASTCALL("axial_switch_workspace", axial_switch_workspace),
        FASTCALL("axial_switch", axial_switch),
        {0},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
