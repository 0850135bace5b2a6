#include "reduction.h"

#include <stdlib.h>
#include <string.h>

/* comm->sums[i] is the operator ncclNumOps + i. */
typedef struct scaled_sum {
    bool in_use;
    mfl_dtype dtype;
    scale_factor factor;
} scaled_sum;

ncclResult_t reduction_find_dtype(ncclDataType_t type, mfl_dtype *dtype) {
    static const mfl_dtype dtypes[ncclNumTypes] = {
        [ncclInt8] = MFL_I8,       [ncclUint8] = MFL_U8,          [ncclInt32] = MFL_I32,
        [ncclUint32] = MFL_U32,    [ncclInt64] = MFL_I64,         [ncclUint64] = MFL_U64,
        [ncclFloat16] = MFL_F16,   [ncclFloat32] = MFL_F32,       [ncclFloat64] = MFL_F64,
        [ncclBfloat16] = MFL_BF16, [ncclFloat8e4m3] = MFL_F8E4M3, [ncclFloat8e5m2] = MFL_F8E5M2,
    };
    if ((unsigned)type >= ncclNumTypes)
        return fail(ncclInvalidArgument, "datatype is %d, which is no ncclDataType_t", (int)type);
    *dtype = dtypes[type];
    return ncclSuccess;
}

static bool is_integer(mfl_dtype dtype) {
    return dtype >= MFL_I8 && dtype <= MFL_U64;
}

static ncclResult_t find_sum(ncclComm_t comm, ncclRedOp_t op, scaled_sum **sum) {
    if (op < ncclNumOps || op - ncclNumOps >= comm->sum_count ||
        !comm->sums[op - ncclNumOps].in_use)
        return fail(ncclInvalidArgument, "op is %d, which is no operator of this communicator's",
                    op);
    *sum = &comm->sums[op - ncclNumOps];
    return ncclSuccess;
}

ncclResult_t reduction_find(ncclComm_t comm, ncclRedOp_t op, mfl_dtype dtype, reduction *out) {
    static const mfl_op built_in[ncclNumOps] = {
        [ncclSum] = MFL_SUM, [ncclProd] = MFL_PROD, [ncclMax] = MFL_MAX,
        [ncclMin] = MFL_MIN, [ncclAvg] = MFL_MEAN,
    };
    if (op == ncclAvg && is_integer(dtype)) {
        *out = (reduction){.op = MFL_SUM, .adjust = ADJUST_DIVIDE_AFTER};
    } else if (op >= 0 && op < ncclNumOps) {
        *out = (reduction){.op = built_in[op]};
    } else {
        scaled_sum *sum;
        TRY(find_sum(comm, op, &sum));
        if (sum->dtype != dtype)
            return fail(ncclInvalidArgument, "op was created for %s, but datatype is %s",
                        mfl_dtype_name(sum->dtype), mfl_dtype_name(dtype));
        *out = (reduction){MFL_SUM, ADJUST_SCALE_BEFORE, sum->factor};
    }
    return ncclSuccess;
}

static ncclResult_t find_free_slot(ncclComm_t comm, int *slot) {
    for (*slot = 0; *slot < comm->sum_count; ++*slot)
        if (!comm->sums[*slot].in_use)
            return ncclSuccess;
    scaled_sum *sums = realloc(comm->sums, ((size_t)comm->sum_count + 1) * sizeof *sums);
    if (!sums)
        return fail(ncclSystemError, "no memory for an operator");
    comm->sums = sums;
    comm->sum_count++;
    return ncclSuccess;
}

ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t *op, const void *scalar, ncclDataType_t type,
                                      ncclScalarResidence_t residence, ncclComm_t comm) {
    TRY(comm_check_ready(comm));
    TRY(check_given(op, "op"));
    TRY(check_given(scalar, "scalar"));
    scaled_sum sum = {.in_use = true};
    TRY(reduction_find_dtype(type, &sum.dtype));
    if (residence == ncclScalarDevice)
        sum.factor.address = scalar;
    else if (residence == ncclScalarHostImmediate)
        memcpy(&sum.factor.bits, scalar, mfl_dtype_size(sum.dtype));
    else
        return fail(ncclInvalidArgument, "residence is %d, which is no ncclScalarResidence_t",
                    (int)residence);
    int slot;
    TRY(find_free_slot(comm, &slot));
    comm->sums[slot] = sum;
    *op = ncclNumOps + slot;
    return ncclSuccess;
}

ncclResult_t ncclRedOpDestroy(ncclRedOp_t op, ncclComm_t comm) {
    TRY(comm_check_handle(comm));
    if (op >= 0 && op < ncclNumOps)
        return fail(ncclInvalidArgument, "op is %d, which is built in", op);
    scaled_sum *sum;
    TRY(find_sum(comm, op, &sum));
    sum->in_use = false;
    return ncclSuccess;
}
