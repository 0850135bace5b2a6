/* The binary interface of NCCL 2.32, as far as the drop-in needs to spell it out. Programs compile
 * against NCCL's own header; docs/nccl.md says what each function does here. */
#ifndef MFL_NCCL_API_H
#define MFL_NCCL_API_H

#include <cuda_runtime_api.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define API __attribute__((visibility("default")))

#define NCCL_VERSION_CODE 23007
#define NCCL_API_MAGIC 0xcafebeefU
#define NCCL_CONFIG_UNDEF_INT INT_MIN
#define NCCL_SPLIT_NOCOLOR (-1)

typedef enum ncclResult_t {
    ncclSuccess = 0,
    ncclUnhandledCudaError = 1,
    ncclSystemError = 2,
    ncclInternalError = 3,
    ncclInvalidArgument = 4,
    ncclInvalidUsage = 5,
    ncclRemoteError = 6,
    ncclInProgress = 7,
    ncclTimeout = 8,
} ncclResult_t;

typedef enum ncclDataType_t {
    ncclInt8 = 0,
    ncclUint8 = 1,
    ncclInt32 = 2,
    ncclUint32 = 3,
    ncclInt64 = 4,
    ncclUint64 = 5,
    ncclFloat16 = 6,
    ncclFloat32 = 7,
    ncclFloat64 = 8,
    ncclBfloat16 = 9,
    ncclFloat8e4m3 = 10,
    ncclFloat8e5m2 = 11,
    ncclNumTypes = 12,
} ncclDataType_t;

/* From ncclNumOps up, a premultiplied sum. */
typedef int ncclRedOp_t;
enum { ncclSum = 0, ncclProd = 1, ncclMax = 2, ncclMin = 3, ncclAvg = 4, ncclNumOps = 5 };

typedef enum ncclScalarResidence_t {
    ncclScalarDevice = 0,
    ncclScalarHostImmediate = 1,
} ncclScalarResidence_t;

typedef struct ncclComm *ncclComm_t;

typedef struct ncclUniqueId {
    char bytes[128];
} ncclUniqueId;

/* How a structure that grows from release to release begins. */
typedef struct ncclStamp {
    size_t size;
    unsigned magic;
    unsigned version;
} ncclStamp;

/* Only its start: the later fields tune NCCL's transports. */
typedef struct ncclConfig_t {
    ncclStamp stamp;
    int blocking;
    int cgaClusterSize, minCTAs, maxCTAs; /* from 2.17 */
} ncclConfig_t;

typedef struct ncclCommProperties_t {
    ncclStamp stamp;
    int rank, nRanks, cudaDev, nvmlDev;
    bool deviceApiSupport, multimemSupport;
    int ginType;
    int nLsaTeams;
    bool hostRmaSupport;
    int railedGinType;
} ncclCommProperties_t;

typedef struct ncclTeam_t {
    int nRanks, rank, stride;
} ncclTeam_t;

/* error.c */
API const char *ncclGetErrorString(ncclResult_t result);
API const char *ncclGetLastError(ncclComm_t comm);
API void ncclResetDebugInit(void);
API void ncclResetDebugInitInternal(void);

/* init.c and split.c */
API ncclResult_t ncclGetUniqueId(ncclUniqueId *id);
API ncclResult_t ncclCommInitRank(ncclComm_t *out, int size, ncclUniqueId id, int rank);
API ncclResult_t ncclCommInitRankConfig(ncclComm_t *out, int size, ncclUniqueId id, int rank,
                                        const ncclConfig_t *config);
API ncclResult_t ncclCommInitRankScalable(ncclComm_t *out, int size, int rank, int id_count,
                                          const ncclUniqueId *ids, const ncclConfig_t *config);
API ncclResult_t ncclCommInitAll(ncclComm_t *out, int size, const int *gpus);
API ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *out,
                               const ncclConfig_t *config);

/* finish.c */
API ncclResult_t ncclCommFinalize(ncclComm_t comm);
API ncclResult_t ncclCommDestroy(ncclComm_t comm);
API ncclResult_t ncclCommAbort(ncclComm_t comm);

/* queries.c */
API ncclResult_t ncclGetVersion(int *version);
API ncclResult_t ncclCommCount(ncclComm_t comm, int *size);
API ncclResult_t ncclCommCuDevice(ncclComm_t comm, int *gpu);
API ncclResult_t ncclCommUserRank(ncclComm_t comm, int *rank);
API ncclResult_t ncclCommQueryProperties(ncclComm_t comm, ncclCommProperties_t *properties);
API ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *state);

/* group.c */
API ncclResult_t ncclGroupStart(void);
API ncclResult_t ncclGroupEnd(void);

/* calls.c */
API ncclResult_t ncclAllReduce(const void *src, void *dst, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclReduce(const void *src, void *dst, size_t count, ncclDataType_t type,
                            ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclReduceScatter(const void *src, void *dst, size_t count, ncclDataType_t type,
                                   ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclAllGather(const void *src, void *dst, size_t count, ncclDataType_t type,
                               ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclBroadcast(const void *src, void *dst, size_t count, ncclDataType_t type,
                               int root, ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclBcast(void *buffer, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclAlltoAll(const void *src, void *dst, size_t count, ncclDataType_t type,
                              ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclGather(const void *src, void *dst, size_t count, ncclDataType_t type, int root,
                            ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclScatter(const void *src, void *dst, size_t count, ncclDataType_t type,
                             int root, ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclSend(const void *src, size_t count, ncclDataType_t type, int peer,
                          ncclComm_t comm, cudaStream_t stream);
API ncclResult_t ncclRecv(void *dst, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                          cudaStream_t stream);

/* configured.c */
API ncclResult_t ncclAllReduceConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                     ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream,
                                     const void *config);
API ncclResult_t ncclReduceConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                  ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream,
                                  const void *config);
API ncclResult_t ncclReduceScatterConfig(const void *src, void *dst, size_t count,
                                         ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm,
                                         cudaStream_t stream, const void *config);
API ncclResult_t ncclAllGatherConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                     ncclComm_t comm, cudaStream_t stream, const void *config);
API ncclResult_t ncclBroadcastConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                     int root, ncclComm_t comm, cudaStream_t stream,
                                     const void *config);
API ncclResult_t ncclAlltoAllConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                    ncclComm_t comm, cudaStream_t stream, const void *config);
API ncclResult_t ncclGatherConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                  int root, ncclComm_t comm, cudaStream_t stream,
                                  const void *config);
API ncclResult_t ncclScatterConfig(const void *src, void *dst, size_t count, ncclDataType_t type,
                                   int root, ncclComm_t comm, cudaStream_t stream,
                                   const void *config);

/* reduction.c */
API ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t *op, const void *scalar, ncclDataType_t type,
                                          ncclScalarResidence_t residence, ncclComm_t comm);
API ncclResult_t ncclRedOpDestroy(ncclRedOp_t op, ncclComm_t comm);

/* memory.c */
API ncclResult_t ncclMemAlloc(void **out, size_t bytes);
API ncclResult_t ncclMemFree(void *buffer);
API ncclResult_t ncclCommRegister(ncclComm_t comm, void *buffer, size_t bytes, void **handle);
API ncclResult_t ncclCommDeregister(ncclComm_t comm, void *handle);
API ncclResult_t ncclCommWindowRegister(ncclComm_t comm, void *buffer, size_t bytes, void **window,
                                        int flags);
API ncclResult_t ncclCommWindowDeregister(ncclComm_t comm, void *window);
API ncclResult_t ncclWinGetUserPtr(ncclComm_t comm, void *window, void **buffer);

/* unsupported.c. These read no argument, and on Linux the caller clears its arguments away, so none
 * are declared. */
API ncclResult_t ncclGroupSimulateEnd(void);
API ncclResult_t ncclCommGetUniqueId(void);
API ncclResult_t ncclCommGrow(void);
API ncclResult_t ncclCommRevoke(void);
API ncclResult_t ncclCommShrink(void);
API ncclResult_t ncclCommMemStats(void);
API ncclResult_t ncclCommResume(void);
API ncclResult_t ncclCommSuspend(void);
API ncclResult_t ncclPutSignal(void);
API ncclResult_t ncclSignal(void);
API ncclResult_t ncclWaitSignal(void);
API ncclResult_t ncclSetEncryption(void);
API ncclResult_t ncclDevCommCreate(void);
API ncclResult_t ncclDevCommDestroy(void);
API ncclResult_t ncclGetCftDeviceLeInfo(void);
API ncclResult_t ncclGetMultimemDeviceLeInfo(void);
API ncclResult_t ncclGetPeerDeviceLeInfo(void);
API ncclResult_t ncclGetLsaDevicePointer(void);
API ncclResult_t ncclGetLsaMultimemDevicePointer(void);
API ncclResult_t ncclGetMultimemDevicePointer(void);
API ncclResult_t ncclGetPeerDevicePointer(void);
API ncclResult_t ncclGinBarrierCreateRequirement(void);
API ncclResult_t ncclGinInboxA2ACreateRequirement(void);
API ncclResult_t ncclGinOutboxCreateRequirement(void);
API ncclResult_t ncclLLA2ACreateRequirement(void);
API ncclResult_t ncclLsaBarrierCreateRequirement(void);
API int ncclLLA2ACalcSlots(void);
API int ncclTeamRankToLsa(void);
API int ncclTeamRankToWorld(void);
API ncclTeam_t ncclTeamCft(void);
API ncclTeam_t ncclTeamCftMultimem(void);
API ncclTeam_t ncclTeamLsa(void);
API ncclTeam_t ncclTeamRail(void);
API ncclTeam_t ncclTeamWorld(void);
API ncclResult_t ncclParamBind(void);
API ncclResult_t ncclParamGet(void);
API ncclResult_t ncclParamGetAllParameterKeys(void);
API ncclResult_t ncclParamGetI8(void);
API ncclResult_t ncclParamGetI16(void);
API ncclResult_t ncclParamGetI32(void);
API ncclResult_t ncclParamGetI64(void);
API ncclResult_t ncclParamGetU8(void);
API ncclResult_t ncclParamGetU16(void);
API ncclResult_t ncclParamGetU32(void);
API ncclResult_t ncclParamGetU64(void);
API ncclResult_t ncclParamGetParameter(void);
API ncclResult_t ncclParamGetStr(void);
API void ncclParamDumpAll(void);

#endif
