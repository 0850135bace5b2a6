/* Making a request. The rest of its life is in progress/request.c. */
#include "mesh/mesh.h"

mfl_status mfl_request_create(mfl_mesh *mesh, mfl_request **out) {
    if (!out)
        return mfl_fail(MFL_INVALID, "out is NULL");
    *out = NULL;
    if (!mesh)
        return mfl_fail(MFL_INVALID, "mesh is NULL");
    if (!mesh->progress)
        return mfl_fail(MFL_UNSUPPORTED, "requests are for CPU meshes; on a GPU use a stream");
    return mfl_request_obtain(mesh->progress, out);
}
