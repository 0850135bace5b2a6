/* The public calls: check the step, ask the cache and its history for a way, and take it. */
#include <stdio.h>
#include <stdlib.h>

#include "base/setting.h"
#include "gpu/capture.h"
#include "replay/cache.h"
#include "replay/history.h"
#include "replay/parameters.h"
#include "replay/recording.h"

enum { DEFAULT_SHAPES = 16, MOST_SHAPES = 4096 };

/* What is kept for a slot of the cache. */
typedef struct entry {
    mfl_history history;
    mfl_recording recording;
    char failure[MFL_MESSAGE_BYTES / 2]; /* why its latest capture failed */
} entry;

struct mfl_replay {
    int gpu;
    int uses_graphs;
    bool prepared_only;
    mfl_cache cache;
    entry *entries;
    mfl_parameters parameters;
    mfl_pass *pass; /* while a step is under way */
    uint64_t steps[MFL_WAY_DIRECT + 1];
    mfl_way last_way;
    const char *reason;
};

/* ---- Lifetime ---- */

static mfl_status check_size(const char *name, size_t given, size_t needed) {
    if (given < needed)
        return mfl_fail(MFL_INVALID, "%s->struct_size is %zu; need %zu", name, given, needed);
    return MFL_OK;
}

static mfl_status set_up(mfl_replay *replay, const mfl_replay_options *options) {
    MFL_TRY(check_size("options", options->struct_size, sizeof *options));
    if (options->max_shapes > MOST_SHAPES)
        return mfl_fail(MFL_INVALID, "max_shapes is %zu; need at most %d", options->max_shapes,
                        MOST_SHAPES);
    if (options->parameter_bytes > SIZE_MAX / MFL_PARAMETER_SLOTS)
        return mfl_fail(MFL_INVALID, "parameter_bytes is %zu, which no memory holds",
                        options->parameter_bytes);
    MFL_TRY(mfl_setting_int("MESHFOLD_GRAPHS", 0, 1, &replay->uses_graphs));
    int gpus;
    MFL_TRY(mfl_gpu_count(&gpus));
    MFL_TRY(mfl_cuda(cudaGetDevice(&replay->gpu), "finding the current GPU"));

    replay->prepared_only = options->prepared_only;
    const size_t shapes = options->max_shapes ? options->max_shapes : DEFAULT_SHAPES;
    MFL_TRY(mfl_cache_create(&replay->cache, shapes));
    replay->entries = calloc(shapes, sizeof *replay->entries);
    if (!replay->entries)
        return mfl_fail(MFL_NO_MEMORY, "allocating a cache of %zu shapes", shapes);
    return mfl_parameters_create(&replay->parameters, options->parameter_bytes);
}

mfl_status mfl_replay_create(const mfl_replay_options *options, mfl_replay **out) {
    static const mfl_replay_options defaults = {.struct_size = sizeof defaults};
    if (!out)
        return mfl_fail(MFL_INVALID, "out is NULL");
    *out = NULL;
    mfl_replay *replay = malloc(sizeof *replay);
    if (!replay)
        return mfl_fail(MFL_NO_MEMORY, "allocating a replay");
    *replay = (mfl_replay){.gpu = -1, .uses_graphs = 1, .last_way = MFL_WAY_DIRECT, .reason = ""};
    const mfl_status status = set_up(replay, options ? options : &defaults);
    if (status == MFL_OK)
        *out = replay;
    else
        mfl_replay_destroy(replay);
    return status;
}

static void forget(entry *known) {
    mfl_history_release(&known->history);
    mfl_recording_release(&known->recording);
}

void mfl_replay_destroy(mfl_replay *replay) {
    if (!replay)
        return;
    int previous = -1;
    if (replay->gpu >= 0)
        (void)mfl_gpu_enter(replay->gpu, &previous);
    for (size_t i = 0; replay->entries && i < replay->cache.count; i++)
        forget(&replay->entries[i]);
    mfl_parameters_destroy(&replay->parameters);
    mfl_gpu_leave(previous);
    mfl_cache_destroy(&replay->cache);
    free(replay->entries);
    free(replay);
}

/* ---- Steps ---- */

static void count_step(mfl_replay *replay, mfl_way way, const char *reason) {
    replay->steps[way]++;
    replay->last_way = way;
    if (way != MFL_WAY_REPLAY)
        replay->reason = reason;
}

static mfl_status run_directly(mfl_replay *replay, const char *reason) {
    count_step(replay, MFL_WAY_DIRECT, reason);
    return mfl_pass_finish_directly(replay->pass);
}

/* Returns the way that was taken. If that is MFL_WAY_DIRECT, the step has yet to be finished. */
static mfl_way try_graphs(mfl_pass *pass, entry *known, mfl_way way) {
    if (way == MFL_WAY_DIRECT)
        return way;
    pass->recording = &known->recording;
    const void *before = way == MFL_WAY_PATCH ? known->history.variables.data : NULL;
    if (way == MFL_WAY_UPDATE ? mfl_pass_capture(pass) : mfl_pass_replay(pass, before))
        return pass->instantiated ? MFL_WAY_INSTANTIATE : way;
    snprintf(known->failure, sizeof known->failure, "the step cannot be captured: %s",
             pass->message);
    return MFL_WAY_DIRECT;
}

static mfl_status run_cached(mfl_replay *replay, entry *known) {
    const mfl_step *step = replay->pass->step;
    mfl_history *history = &known->history;
    const mfl_change change = mfl_history_compare(history, &known->recording.launches, step);
    const mfl_decision decision = mfl_history_decide(history, change);
    const mfl_way way = try_graphs(replay->pass, known, decision.way);
    const bool refused = way == MFL_WAY_INSTANTIATE && history->has_graphs;
    mfl_history_record(history, step, decision.way, way);
    if (way == MFL_WAY_DIRECT)
        return run_directly(replay, history->capture_failed ? known->failure : decision.reason);
    count_step(replay, way, refused ? "the step's structure changed" : decision.reason);
    return MFL_OK;
}

/* Why no step on this stream can be a graph, or NULL. */
static const char *obstacle_of(const mfl_replay *replay, const mfl_capture *capture) {
    cudaStream_t stream = replay->pass->stream;
    if (capture->status != cudaStreamCaptureStatusNone)
        return "the stream is already being captured";
    if (!stream || stream == cudaStreamLegacy) // NOLINT(performance-no-int-to-ptr)
        return "the default stream cannot be captured";
    return replay->uses_graphs ? NULL : "MESHFOLD_GRAPHS is 0";
}

/* NULL, with a reason, for a shape that gets no graphs this time. */
static entry *find_entry(mfl_replay *replay, mfl_welcome welcome, const char **reason) {
    size_t slot;
    switch (mfl_cache_visit(&replay->cache, replay->pass->step, welcome, &slot)) {
    case MFL_SHAPE_NEW:
        *reason = welcome == MFL_ADMIT_NONE ? "the shape was not prepared" : "the shape is new";
        return NULL;
    case MFL_SHAPE_CROWDED_OUT: *reason = "the cache has no room for the shape"; return NULL;
    case MFL_SHAPE_ADMITTED: forget(&replay->entries[slot]); break;
    case MFL_SHAPE_CACHED: break;
    }
    return &replay->entries[slot];
}

static mfl_status run_step(mfl_replay *replay, const mfl_capture *capture) {
    mfl_pass *pass = replay->pass;
    if (capture->status != cudaStreamCaptureStatusNone && pass->step->parameters.size)
        return mfl_fail(MFL_UNSUPPORTED, "a step with parameters cannot be part of another "
                                         "capture, whose replays would not copy them");
    MFL_TRY(mfl_parameters_send(&replay->parameters, pass->step->parameters, pass->stream));
    pass->may_instantiate = !replay->prepared_only;
    const mfl_welcome welcome = replay->prepared_only ? MFL_ADMIT_NONE : MFL_ADMIT_REPEATS;
    const char *reason = obstacle_of(replay, capture);
    entry *known = reason ? NULL : find_entry(replay, welcome, &reason);
    return known ? run_cached(replay, known) : run_directly(replay, reason);
}

static mfl_status prepare_step(mfl_replay *replay, const mfl_capture *capture) {
    mfl_pass *pass = replay->pass;
    const char *reason = obstacle_of(replay, capture);
    if (reason)
        return MFL_OK;
    entry *known = find_entry(replay, MFL_ADMIT_ANY, &reason);
    if (!known)
        return mfl_fail(MFL_NO_MEMORY, "%s", reason);
    pass->may_instantiate = pass->only_prepares = true;
    const mfl_way way = try_graphs(pass, known, MFL_WAY_UPDATE);
    mfl_history_record(&known->history, pass->step, MFL_WAY_UPDATE, way);
    return way == MFL_WAY_DIRECT ? mfl_fail(pass->failure, "%s", known->failure) : MFL_OK;
}

/* ---- Calls that take a step ---- */

static mfl_status check_block(const char *name, mfl_bytes block) {
    if (block.size && !block.data)
        return mfl_fail(MFL_INVALID, "step->%s has %zu bytes at NULL", name, block.size);
    return MFL_OK;
}

static mfl_status check_step(const mfl_replay *replay, const mfl_step *step) {
    if (!replay || !step)
        return mfl_fail(MFL_INVALID, "%s is NULL", replay ? "step" : "replay");
    if (replay->pass)
        return mfl_fail(MFL_INVALID, "a step of this replay is already under way");
    MFL_TRY(check_size("step", step->struct_size, sizeof *step));
    if (!step->enqueue)
        return mfl_fail(MFL_INVALID, "step->enqueue is NULL");
    MFL_TRY(check_block("shape", step->shape));
    MFL_TRY(check_block("arguments", step->arguments));
    MFL_TRY(check_block("variables", step->variables));
    MFL_TRY(check_block("parameters", step->parameters));
    if (step->parameters.size > replay->parameters.capacity)
        return mfl_fail(MFL_INVALID, "step->parameters has %zu bytes, but parameter_bytes is %zu",
                        step->parameters.size, replay->parameters.capacity);
    return MFL_OK;
}

typedef mfl_status pass_body(mfl_replay *replay, const mfl_capture *capture);

/* In a thread's default mode, waiting for a slot of parameters or freeing a graph is refused while
 * another thread captures in the global mode, and breaks that capture. In the relaxed mode, nothing
 * would stop the step's own capture at a cudaMalloc. Within a caller's capture the mode is its
 * own. */
static mfl_status in_thread_local_mode(mfl_replay *replay, const mfl_capture *capture,
                                       pass_body *body) {
    if (capture->status != cudaStreamCaptureStatusNone)
        return body(replay, capture);
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal;
    MFL_TRY(mfl_cuda(cudaThreadExchangeStreamCaptureMode(&mode), "setting the capture mode"));
    const mfl_status status = body(replay, capture);
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}

static mfl_status make_pass(mfl_replay *replay, const mfl_step *step, cudaStream_t stream,
                            pass_body *body) {
    int previous;
    MFL_TRY(check_step(replay, step));
    MFL_TRY(mfl_gpu_enter(replay->gpu, &previous));
    mfl_pass pass = {.step = step, .stream = stream, .shares_queues = replay->prepared_only};
    mfl_capture capture;
    mfl_status status = mfl_capture_find(stream, &capture);
    replay->pass = &pass;
    if (status == MFL_OK)
        status = in_thread_local_mode(replay, &capture, body);
    replay->pass = NULL;
    mfl_gpu_leave(previous);
    return status;
}

mfl_status mfl_replay_run(mfl_replay *replay, const mfl_step *step, void *stream) {
    return make_pass(replay, step, stream, run_step);
}

mfl_status mfl_replay_prepare(mfl_replay *replay, const mfl_step *step, void *stream) {
    return make_pass(replay, step, stream, prepare_step);
}

void mfl_replay_seam(mfl_replay *replay) {
    if (replay && replay->pass)
        mfl_pass_seam(replay->pass);
}

/* ---- Queries ---- */

void *mfl_replay_parameters(const mfl_replay *replay) {
    return replay ? replay->parameters.device : NULL;
}

mfl_status mfl_replay_count(const mfl_replay *replay, mfl_replay_counters *counters) {
    if (!replay || !counters)
        return mfl_fail(MFL_INVALID, "%s is NULL", replay ? "counters" : "replay");
    MFL_TRY(check_size("counters", counters->struct_size, sizeof *counters));
    *counters = (mfl_replay_counters){
        .struct_size = counters->struct_size,
        .replayed = replay->steps[MFL_WAY_REPLAY],
        .patched = replay->steps[MFL_WAY_PATCH],
        .updated = replay->steps[MFL_WAY_UPDATE],
        .instantiated = replay->steps[MFL_WAY_INSTANTIATE],
        .direct = replay->steps[MFL_WAY_DIRECT],
        .shapes = replay->cache.count,
        .last_way = replay->last_way,
        .reason = replay->reason,
    };
    return MFL_OK;
}
