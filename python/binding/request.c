#include "binding.h"

bool unpack_stream(PyObject *object, const mesh_object *mesh, void **out) {
    if (!unpack(&object, 1, "p", out))
        return false;
    return !*out || mesh->gpu >= 0 || fail(MFL_INVALID, "a CPU mesh takes no stream");
}
