#include "hierarchy/cuda/writer.h"

#include <string.h>

#include "gpu/runtime.h"

/* One block gets through this in about the time that a further launch would take. */
#define BLOCK_BYTES (128 * MFL_KIB)

static void launch(mfl_writer *writer, uint32_t first, uint32_t end, size_t blocks) {
    mfl_gpu_script *script = &writer->script;
    script->first = first;
    script->end = end;
    if (first < end && writer->error == cudaSuccess)
        writer->error = mfl_gpu_launch_script(script, (int)blocks, writer->stream);
}

static bool has_long_run(const mfl_writer *writer) {
    return writer->run_bytes > BLOCK_BYTES;
}

static void clear(mfl_writer *writer) {
    writer->script.end = writer->run_start = 0;
    writer->run_bytes = 0;
}

static void launch_all(mfl_writer *writer) {
    const uint32_t end = writer->script.end;
    const uint32_t split = has_long_run(writer) ? writer->run_start : end;
    launch(writer, 0, split, 1);
    launch(writer, split, end,
           mfl_min(mfl_divide_up(writer->run_bytes, BLOCK_BYTES / 4), writer->max_blocks));
    clear(writer);
}

void mfl_writer_begin(mfl_writer *writer, cudaStream_t stream) {
    writer->stream = stream;
    writer->error = cudaSuccess;
    clear(writer);
}

void mfl_writer_add(mfl_writer *writer, const mfl_step *step, size_t step_bytes, const void *list,
                    size_t list_bytes, size_t work_bytes) {
    mfl_gpu_script *script = &writer->script;
    mfl_step head = *step;
    head.words = (uint16_t)((step_bytes + list_bytes) / sizeof(uint64_t));
    const bool starts_run = head.kind != writer->run_kind;
    if (script->end + head.words > MFL_SCRIPT_WORDS || (starts_run && has_long_run(writer)))
        launch_all(writer);
    if (starts_run) {
        writer->run_kind = head.kind;
        writer->run_start = script->end;
        writer->run_bytes = 0;
    }
    char *at = (char *)&script->words[script->end];
    memcpy(at, step, step_bytes);
    memcpy(at, &head, sizeof head);
    if (list_bytes)
        memcpy(at + step_bytes, list, list_bytes);
    script->end += head.words;
    writer->run_bytes += work_bytes;
}

void mfl_writer_write(mfl_writer *writer, void *dst, const void *data, size_t bytes) {
    const uint32_t words = (uint32_t)(bytes / sizeof(uint64_t));
    const mfl_write_step step = {{.kind = MFL_STEP_WRITE, .count = words}, dst};
    mfl_writer_add(writer, &step.head, sizeof step, data, bytes, 0);
}

mfl_status mfl_writer_flush(mfl_writer *writer) {
    launch_all(writer);
    return mfl_cuda(writer->error, "launching a call across nodes");
}
