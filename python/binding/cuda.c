/* The little of the CUDA runtime that it takes to use a GPU with no other package. No function
 * changes the thread's current device. */
#include "binding.h"

#ifdef MFL_HAS_CUDA

#include <cuda_runtime_api.h>
#include <structmember.h>
#include <time.h>
#include <unistd.h>

/* A stream or a block of memory. */
typedef struct resource_object {
    PyObject_HEAD
    void *address;
    int gpu;
    pid_t process;
    bool is_stream;
} resource_object;

static PyTypeObject *resource_type;

/* A stay on a GPU, without the GIL. */
typedef struct visit {
    int gpu, home;
    PyThreadState *thread;
} visit;

static cudaError_t begin_visit(visit *stay, int gpu) {
    *stay = (visit){gpu, gpu, begin_waiting()};
    const cudaError_t error = cudaGetDevice(&stay->home);
    return error ? error : cudaSetDevice(gpu);
}

static void end_visit(const visit *stay) {
    if (stay->home != stay->gpu)
        (void)cudaSetDevice(stay->home);
    end_waiting(stay->thread);
}

static bool cuda_succeeded(cudaError_t error, const char *doing) {
    if (error && !PyErr_Occurred())
        fail(error == cudaErrorMemoryAllocation ? MFL_NO_MEMORY : MFL_CUDA_ERROR, "%s: %s", doing,
             cudaGetErrorString(error));
    return !PyErr_Occurred();
}

static PyObject *make_resource(int gpu, bool is_stream, size_t bytes) {
    resource_object *self = new_object(resource_type);
    if (!self)
        return NULL;
    self->gpu = gpu;
    self->process = getpid();
    self->is_stream = is_stream;
    visit stay;
    cudaError_t error = begin_visit(&stay, gpu);
    if (!error)
        error = is_stream ? cudaStreamCreateWithFlags((cudaStream_t *)&self->address,
                                                      cudaStreamNonBlocking)
                          : cudaMalloc(&self->address, bytes);
    end_visit(&stay);
    if (!cuda_succeeded(error, is_stream ? "making a stream" : "allocating on the GPU"))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void free_resource(resource_object *self) {
    if (self->address && self->process == getpid()) {
        visit stay;
        if (!begin_visit(&stay, self->gpu))
            (void)(self->is_stream ? cudaStreamDestroy(self->address) : cudaFree(self->address));
        end_visit(&stay);
    }
    free_object(self);
}

static PyObject *create_stream(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    int gpu;
    return unpack(arguments, given, "i", &gpu) ? make_resource(gpu, true, 0) : NULL;
}

static PyObject *allocate_on_gpu(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    int gpu;
    size_t bytes;
    return unpack(arguments, given, "in", &gpu, &bytes) ? make_resource(gpu, false, bytes) : NULL;
}

/* Polls, where cudaStreamSynchronize would not hear of Ctrl-C. Long waits sleep between looks. */
static cudaError_t drain(cudaStream_t stream) {
    enum { EAGER_LOOKS = 2000, LOOKS_PER_SIGNAL_CHECK = 100, NAP_NANOSECONDS = 50000 };
    for (uint64_t looks = 1;; looks++) {
        const cudaError_t error = cudaStreamQuery(stream);
        if (error != cudaErrorNotReady)
            return error;
        if (looks <= EAGER_LOOKS)
            continue;
        if (looks % LOOKS_PER_SIGNAL_CHECK == 0 && is_interrupted(NULL))
            return error;
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
}

static PyObject *synchronize(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    int gpu;
    cudaStream_t stream;
    if (!unpack(arguments, given, "ip", &gpu, &stream))
        return NULL;
    visit stay;
    cudaError_t error = begin_visit(&stay, gpu);
    error = error ? error : drain(stream);
    end_visit(&stay);
    return cuda_succeeded(error, "waiting for the stream") ? Py_NewRef(Py_None) : NULL;
}

static PyObject *copy(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    (void)module;
    int gpu;
    void *dst, *src;
    size_t bytes;
    cudaStream_t stream;
    if (!unpack(arguments, given, "ippnp", &gpu, &dst, &src, &bytes, &stream))
        return NULL;
    visit stay;
    cudaError_t error = begin_visit(&stay, gpu);
    error = error ? error : cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, stream);
    error = error ? error : cudaStreamSynchronize(stream);
    end_visit(&stay);
    return cuda_succeeded(error, "copying an array") ? Py_NewRef(Py_None) : NULL;
}

void wait_for_gpu(int gpu) {
    visit stay;
    if (!begin_visit(&stay, gpu))
        (void)cudaDeviceSynchronize();
    end_visit(&stay);
}

bool add_cuda(PyObject *module) {
    static PyMethodDef functions[] = {
        FASTCALL("create_stream", create_stream),
        FASTCALL("allocate_on_gpu", allocate_on_gpu),
        FASTCALL("synchronize", synchronize),
        FASTCALL("copy", copy),
        {0},
    };
    PyMemberDef members[] = {
        {"address", T_ULONG, offsetof(resource_object, address), READONLY, NULL}, {0}};
    PyType_Slot slots[] = {{Py_tp_dealloc, free_resource}, {Py_tp_members, members}, {0}};
    PyType_Spec spec = {"meshfold._core.CudaResource", sizeof(resource_object), 0, SEALED, slots};
    resource_type = add_type(module, &spec);
    return resource_type && PyModule_AddFunctions(module, functions) == 0;
}

#else /* No CUDA mesh can be made, so nothing asks for any of it. */

void wait_for_gpu(int gpu) {
    (void)gpu;
}

bool add_cuda(PyObject *module) {
    (void)module;
    return true;
}

#endif
