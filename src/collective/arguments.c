#include "collective/arguments.h"

mfl_status mfl_check_dtype(mfl_dtype dtype) {
    if ((unsigned)dtype >= MFL_DTYPE_COUNT)
        return mfl_fail(MFL_INVALID, "dtype is %d, which is no mfl_dtype", (int)dtype);
    return MFL_OK;
}

mfl_status mfl_check_op(mfl_op op, mfl_dtype dtype) {
    if ((unsigned)op >= MFL_OP_COUNT)
        return mfl_fail(MFL_INVALID, "op is %d, which is no mfl_op", (int)op);
    const bool is_bitwise = op == MFL_AND || op == MFL_OR || op == MFL_XOR;
    if ((is_bitwise && mfl_dtype_is_float(dtype)) || (op == MFL_MEAN && dtype == MFL_BOOL))
        return mfl_fail(MFL_INVALID, "op is %s, which is not defined for dtype %s", mfl_op_name(op),
                        mfl_dtype_name(dtype));
    return MFL_OK;
}

mfl_status mfl_check_rank(const mfl_group *group, const char *name, int rank) {
    if (rank < 0 || rank >= group->members.size)
        return mfl_fail(MFL_INVALID, "%s is %d, but the ranks of %s are 0 to %d", name, rank,
                        group->members.name, group->members.size - 1);
    return MFL_OK;
}

mfl_status mfl_check_count(const char *name, size_t count, mfl_dtype dtype, size_t *bytes) {
    MFL_TRY(mfl_check_dtype(dtype));
    if (__builtin_mul_overflow(count, mfl_element_bytes(dtype), bytes) || *bytes >= MFL_MOST_BYTES)
        return mfl_fail(MFL_INVALID, "%s is %zu, more %s than any buffer holds", name, count,
                        mfl_dtype_name(dtype));
    return MFL_OK;
}

mfl_status mfl_check_buffer(const mfl_mesh *mesh, const char *name, const void *buffer,
                            size_t bytes, mfl_dtype dtype) {
    if (bytes == 0)
        return MFL_OK;
    if (!buffer)
        return mfl_fail(MFL_INVALID, "%s is NULL", name);
    if ((uintptr_t)buffer & (mfl_element_bytes(dtype) - 1))
        return mfl_fail(MFL_INVALID, "%s (%p) is not aligned to the %zu bytes of one %s", name,
                        buffer, mfl_element_bytes(dtype), mfl_dtype_name(dtype));
    if (mesh->transport->reaches && !mesh->transport->reaches(buffer))
        return mfl_fail(MFL_INVALID, "%s (%p) is not device, managed or pinned memory", name,
                        buffer);
    return MFL_OK;
}
