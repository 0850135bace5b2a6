#include "monitor/nvtx.h"

#if defined(MFL_HAS_CUDA) && __has_include(<nvtx3/nvToolsExt.h>)

#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static nvtxDomainHandle_t domain; /* NULL without a profiler */

static void create_domain(void) {
    domain = nvtxDomainCreateA("Meshfold");
}

void mfl_nvtx_push(const mfl_subject *subject) {
    pthread_once(&once, create_domain);
    if (!domain)
        return;
    /* Without the call's number, so that a profiler can sum up equal calls. */
    char text[sizeof(mfl_phrase) + MFL_GROUP_NAME_BYTES + sizeof " in "];
    snprintf(text, sizeof text, "%s in %s", mfl_subject_describe(subject).text, subject->group);
    const nvtxEventAttributes_t range = {
        .version = NVTX_VERSION,
        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
        .payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
        .payload.ullValue = subject->number,
        .messageType = NVTX_MESSAGE_TYPE_ASCII,
        .message.ascii = text,
    };
    (void)nvtxDomainRangePushEx(domain, &range);
}

void mfl_nvtx_pop(void) {
    if (domain)
        (void)nvtxDomainRangePop(domain);
}

#else

void mfl_nvtx_push(const mfl_subject *subject) {
    (void)subject;
}

void mfl_nvtx_pop(void) {}

#endif
