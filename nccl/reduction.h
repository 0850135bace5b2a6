/* NCCL's types and reductions in Meshfold's terms. */
#ifndef MFL_NCCL_REDUCTION_H
#define MFL_NCCL_REDUCTION_H

#include "comm.h"
#include "kernels.h"

/* What the drop-in adds to one of Meshfold's reductions. */
typedef enum adjustment {
    ADJUST_NOTHING,
    ADJUST_SCALE_BEFORE, /* a premultiplied sum */
    ADJUST_DIVIDE_AFTER, /* NCCL's integer average divides the wrapped sum; MFL_MEAN is exact */
} adjustment;

/* Complete in itself: an operator may be destroyed before the group that uses it ends. */
typedef struct reduction {
    mfl_op op;
    adjustment adjust;
    scale_factor factor;
} reduction;

ncclResult_t reduction_find_dtype(ncclDataType_t type, mfl_dtype *dtype);
ncclResult_t reduction_find(ncclComm_t comm, ncclRedOp_t op, mfl_dtype dtype, reduction *out);

#endif
