/* What the files of the extension meshfold._core share. Their Python side is in _core.pyi.
 *
 * Everything is called with the GIL, which also guards the counts in these objects. A function that
 * returns false or NULL has raised an exception. */
#ifndef MESHFOLD_PYTHON_BINDING_H
#define MESHFOLD_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <meshfold/meshfold.h>

/* ---- The module. Each file adds its own types and functions. ---- */

bool add_errors(PyObject *module);
bool add_options(PyObject *module);
bool add_relays(PyObject *module);
bool add_meshes(PyObject *module);
bool add_allocations(PyObject *module);
bool add_groups(PyObject *module);
bool add_requests(PyObject *module);
bool add_arrays(PyObject *module);
bool add_cuda(PyObject *module);
bool add_programs(PyObject *module);
bool add_executables(PyObject *module);
bool add_drafts(PyObject *module);
bool add_attention(PyObject *module);

#define FASTCALL(name, function)                                                                   \
    { name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL }

/* For the types that only the extension makes. */
#define SEALED (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION)

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec);

/* A zeroed instance, and the last step of its deallocation. */
void *new_object(PyTypeObject *type);
void free_object(void *object);

/* ---- Errors ---- */

/* Raises the exception of `status`, with a message as for PyErr_Format. Returns NULL. */
void *fail(mfl_status status, const char *format, ...);

/* Raises mfl_last_error() unless the status is MFL_OK. An exception that a callback or a signal
 * handler raised during the call comes first. */
bool succeeded(mfl_status status);

/* The same, giving None. */
PyObject *none_or_error(mfl_status status);

/* ---- Arguments ---- */

/* Converts positional arguments, one for each letter of `format`:
 *
 *   i  int, or an enumeration       p  void *: an integer, or None for NULL
 *   n  size_t                       s  const char *: a str, or None for NULL
 *   l  int64_t                      O  PyObject *, borrowed
 *   d  double                       T  the same, of the PyTypeObject * that precedes it
 *   b  bool */
bool unpack(PyObject *const *arguments, Py_ssize_t count, const char *format, ...);

/* The same for the items of a tuple. */
bool unpack_tuple(PyObject *tuple, const char *format, ...);

/* Converts each item of a sequence by one letter, into memory for PyMem_Free. */
void *unpack_each(PyObject *sequence, char letter, size_t item_size, size_t *count);

/* A tuple, such as a shape. */
PyObject *pack_integers(const int64_t *integers, int count);

/* ---- Options, meshes and groups ---- */

typedef struct options_object {
    PyObject_HEAD
    mfl_options *native;
    PyObject *attached; /* a list of what the meshes made from these must keep alive */
} options_object;

/* The native mesh is destroyed once it is closed and nothing holds it. */
typedef struct mesh_object {
    PyObject_HEAD
    mfl_mesh *native;
    options_object *options;
    int rank, size, gpu;
    pid_t process; /* a forked child leaves the mesh to its parent */
    bool closed;
    int calls; /* under way in some thread; each is also a hold */
    int holds; /* by calls, allocations and executables */
} mesh_object;

typedef struct group_object {
    PyObject_HEAD
    mfl_group *native;
    mesh_object *mesh;
    int rank, size;
    bool closed;
    int calls;
} group_object;

extern PyTypeObject *options_type, *mesh_type, *group_type;

/* A hold includes a reference. */
void hold_mesh(mesh_object *mesh);
void release_mesh(mesh_object *mesh);

/* These bracket every use of the native object. Entering fails if it is closed, or may not be
 * waited for. */
bool enter_mesh(mesh_object *mesh);
void leave_mesh(mesh_object *mesh);
bool enter_group(group_object *group);
void leave_group(group_object *group);

/* A cudaStream_t, a Request or None, as suits the mesh. */
bool unpack_stream(PyObject *object, const mesh_object *mesh, void **out);

PyObject *allocate_on_mesh(mesh_object *self, PyObject *argument);

/* Takes over `native`, also on failure. */
PyObject *wrap_group(mesh_object *mesh, mfl_group *native);

/* ---- Calls that may wait ---- */

/* Between these the thread is without the GIL, and Meshfold's waits run its signal handlers. */
PyThreadState *begin_waiting(void);
void end_waiting(PyThreadState *thread);

/* For mfl_options_set_interrupt, with the options_object as its context. */
bool is_interrupted(void *options);

/* Fails in a signal handler that runs within a wait of this mesh: that wait may hold the very turn
 * that another would wait for. */
bool may_wait_for(const mesh_object *mesh);

/* The same bracket for a destructor, which must leave the pending exception as it is and cannot
 * raise one. Ctrl-C ends its wait, and is delivered again afterwards. */
typedef struct destruction {
    PyThreadState *thread;
    PyObject *type, *value, *traceback;
} destruction;

destruction begin_destroying(void);
void end_destroying(destruction saved);

/* Waits for all that is queued on a GPU, before memory that it may use is freed. */
void wait_for_gpu(int gpu);

/* One call on a group:
 *
 *     group_call call;
 *     if (!begin_call(&call, group, stream))
 *         return NULL;
 *     return end_call(&call, mfl_barrier(call.group, call.stream));
 *
 * The thread is without the GIL in between. */
typedef struct group_call {
    mfl_group *group;
    void *stream;
    group_object *owner;
    PyThreadState *thread;
} group_call;

bool begin_call(group_call *call, PyObject *group, PyObject *stream);
PyObject *end_call(group_call *call, mfl_status status);

/* The methods of a group, and the functions that take several groups. */
extern PyMethodDef group_methods[], message_functions[];
PyObject *close_group(PyObject *self, PyObject *unused);

#endif
