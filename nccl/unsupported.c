/* The rest of NCCL's exports. Were one missing, a preloaded drop-in would let the real library have
 * that call, and with it a handle that it cannot read. */
#include "error.h"
#include "group.h"

static const char resizing[] = "changing a communicator's ranks";
static const char suspending[] = "suspending a communicator's memory";
static const char one_sided[] = "one-sided communication";
static const char device_api[] = "NCCL's device API";
static const char parameters[] = "reading NCCL's parameters";

static ncclResult_t refuse(const char *function, const char *feature) {
    return group_note(
        fail(ncclInvalidUsage, "%s: %s is not supported by Meshfold", function, feature));
}

/* For functions that have no way to return an error. */
static ncclTeam_t no_team(const char *function) {
    (void)refuse(function, device_api);
    return (ncclTeam_t){.nRanks = 0, .rank = -1};
}

/* It still closes its group, which the refusal keeps from running. */
ncclResult_t ncclGroupSimulateEnd(void) {
    const ncclResult_t result = refuse(__func__, "estimating a group's time");
    if (group_is_open())
        (void)group_end();
    return result;
}

ncclResult_t ncclCommGetUniqueId(void) {
    return refuse(__func__, resizing);
}

ncclResult_t ncclCommGrow(void) {
    return refuse(__func__, resizing);
}

ncclResult_t ncclCommRevoke(void) {
    return refuse(__func__, resizing);
}

ncclResult_t ncclCommShrink(void) {
    return refuse(__func__, resizing);
}

ncclResult_t ncclCommMemStats(void) {
    return refuse(__func__, suspending);
}

ncclResult_t ncclCommResume(void) {
    return refuse(__func__, suspending);
}

ncclResult_t ncclCommSuspend(void) {
    return refuse(__func__, suspending);
}

ncclResult_t ncclPutSignal(void) {
    return refuse(__func__, one_sided);
}

ncclResult_t ncclSignal(void) {
    return refuse(__func__, one_sided);
}

ncclResult_t ncclWaitSignal(void) {
    return refuse(__func__, one_sided);
}

ncclResult_t ncclSetEncryption(void) {
    return refuse(__func__, "encryption");
}

ncclResult_t ncclDevCommCreate(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclDevCommDestroy(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGetCftDeviceLeInfo(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGetMultimemDeviceLeInfo(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGetPeerDeviceLeInfo(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGetLsaDevicePointer(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGetLsaMultimemDevicePointer(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGetMultimemDevicePointer(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGetPeerDevicePointer(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGinBarrierCreateRequirement(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGinInboxA2ACreateRequirement(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclGinOutboxCreateRequirement(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclLLA2ACreateRequirement(void) {
    return refuse(__func__, device_api);
}

ncclResult_t ncclLsaBarrierCreateRequirement(void) {
    return refuse(__func__, device_api);
}

int ncclLLA2ACalcSlots(void) {
    (void)refuse(__func__, device_api);
    return -1;
}

int ncclTeamRankToLsa(void) {
    return no_team(__func__).rank;
}

int ncclTeamRankToWorld(void) {
    return no_team(__func__).rank;
}

ncclTeam_t ncclTeamCft(void) {
    return no_team(__func__);
}

ncclTeam_t ncclTeamCftMultimem(void) {
    return no_team(__func__);
}

ncclTeam_t ncclTeamLsa(void) {
    return no_team(__func__);
}

ncclTeam_t ncclTeamRail(void) {
    return no_team(__func__);
}

ncclTeam_t ncclTeamWorld(void) {
    return no_team(__func__);
}

ncclResult_t ncclParamBind(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGet(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetAllParameterKeys(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetI8(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetI16(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetI32(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetI64(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetU8(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetU16(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetU32(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetU64(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetParameter(void) {
    return refuse(__func__, parameters);
}

ncclResult_t ncclParamGetStr(void) {
    return refuse(__func__, parameters);
}

void ncclParamDumpAll(void) {
    (void)refuse(__func__, parameters);
}
