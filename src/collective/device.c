/* The handles that the caller's own kernels communicate through. */
#include <meshfold/device.h>

#include "mesh/mesh.h"

static mfl_status check(int protocol, const mfl_mesh *mesh, const char *handle_name,
                        const void *out) {
    if (protocol != MFL_PROTOCOL)
        return mfl_fail(
            MFL_UNSUPPORTED,
            "this program's kernels were compiled for protocol %d and the library speaks %d; "
            "compile them again with its headers",
            protocol, MFL_PROTOCOL);
    if (!mesh || !out)
        return mfl_fail(MFL_INVALID, "%s is NULL", mesh ? "out" : handle_name);
    if (!mesh->transport->pipes)
        return mfl_fail(MFL_UNSUPPORTED, "the device API needs a CUDA mesh");
    return MFL_OK;
}

mfl_status mfl_group_pipes_for(int protocol, const mfl_group *group, mfl_pipes *out) {
    MFL_TRY(check(protocol, group ? group->mesh : NULL, "group", out));
    if (mfl_members_span_nodes(&group->members))
        return mfl_fail(MFL_UNSUPPORTED, "the device API stays within a node, but %s spans nodes",
                        group->members.name);
    group->mesh->transport->pipes(group->link, out);
    return MFL_OK;
}

mfl_status mfl_mesh_window_for(int protocol, mfl_mesh *mesh, const void *buffer, mfl_window *out) {
    MFL_TRY(check(protocol, mesh, "mesh", out));
    if (mfl_members_span_nodes(&mesh->everyone))
        return mfl_fail(MFL_UNSUPPORTED, "a window stays within a node, but the mesh spans nodes");
    mfl_region region;
    if (!mfl_mesh_find_memory(mesh, buffer, &region))
        return mfl_fail(MFL_INVALID,
                        "buffer %p is not within memory from mfl_mesh_alloc on this mesh", buffer);
    if (mesh->settings.through_host)
        return mfl_fail(MFL_UNSUPPORTED, "a window needs peer access between the mesh's GPUs");
    *out = (mfl_window){sizeof *out, region.base, region.own, region.stride, region.bytes};
    return MFL_OK;
}
