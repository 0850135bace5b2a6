/* The public calls that compile a program and run its plan. */
#include <stdlib.h>

#include "base/error.h"
#include "graph/exec/executor.h"
#include "graph/exec/pieces.h"
#include "graph/exec/pointers.h"
#include "graph/exec/ranks.h"
#include "graph/program.h"

struct mfl_executable {
    mfl_plan plan;
    mfl_mesh *mesh;
    mfl_group **groups; /* one for each of the plan's */
    mfl_expectations expected;
    const mfl_executor *executor;
    void *state;
    char *memory;

    mfl_replay *replay; /* NULL if no piece is replayed */
    mfl_pieces pieces;
    const void **pointers; /* a run's arguments and then its results: all that a piece depends on */
};

/* ---- Compiling ---- */

bool mfl_plan_needs_blas(const mfl_plan *plan) {
    for (size_t s = 0; s < plan->steps.count; s++) {
        const mfl_kernel *kernel = plan->steps.items[s].kernel;
        if (kernel && kernel->kind == MFL_KERNEL_MATMUL && mfl_dtype_is_float(kernel->matmul.input))
            return true;
    }
    return false;
}

static const mfl_executor *executor_for(const mfl_mesh *mesh) {
#ifdef MFL_HAS_CUDA
    if (mfl_mesh_gpu(mesh) >= 0)
        return &mfl_executor_cuda;
#endif
    (void)mesh;
    return &mfl_executor_cpu;
}

static mfl_status check_stream(const mfl_mesh *mesh, const void *stream) {
    if (stream && mfl_mesh_gpu(mesh) < 0)
        return mfl_fail(MFL_INVALID, "stream must be NULL on a CPU mesh");
    return MFL_OK;
}

/* Ranks that are threads may share a GPU's hardware queues, and making a graph may wait for the
 * whole GPU. So theirs are made only ahead of time, and have no branches that need a queue. */
static mfl_status set_up_replay(mfl_executable *executable, bool has_siblings) {
    const mfl_expectations *expected = &executable->expected;
    MFL_TRY(mfl_plan_cut(&executable->plan, !has_siblings, &executable->pieces));
    if (executable->pieces.count == 0)
        return MFL_OK;
    MFL_TRY(mfl_arena_new(&executable->plan.arena, &executable->pointers,
                          expected->argument_count + expected->result_count + 1));
    const mfl_replay_options options = {.struct_size = sizeof options,
                                        .max_shapes = executable->pieces.count,
                                        .prepared_only = has_siblings};
    return executable->executor->create_replay(executable->state, &options, &executable->replay);
}

static mfl_status compile(mfl_executable *executable, const mfl_graph *graph, void *stream) {
    mfl_plan *plan = &executable->plan;
    mfl_mesh *mesh = executable->mesh;
    mfl_target target = executable->executor->target;
    target.gpu = mfl_mesh_gpu(mesh);
    target.ranks = graph->ranks;
    target.ranks_in_process = mfl_ranks_in_process(mesh);
    target.on_gpu = target.gpu >= 0;
    MFL_TRY(mfl_plan_make(graph, mfl_mesh_rank(mesh), &target, plan));
    MFL_TRY(mfl_expect_pointers(&plan->arena, graph, &executable->expected));
    MFL_TRY(mfl_arena_new(&plan->arena, &executable->groups, plan->groups.count));
    for (size_t g = 0; g < plan->groups.count; g++)
        MFL_TRY(mfl_group_create_for_runs(mesh, plan->groups.items[g].ranks,
                                          plan->groups.items[g].count, &executable->groups[g]));
    MFL_TRY(
        executable->executor->open(plan, &target, stream, &executable->state, &executable->memory));
    return executable->executor->create_replay
               ? set_up_replay(executable, target.ranks_in_process > 1)
               : MFL_OK;
}

mfl_status mfl_program_compile(const mfl_program *program, mfl_mesh *mesh, void *stream,
                               mfl_executable **out) {
    if (!out)
        return mfl_fail(MFL_INVALID, "out is NULL");
    *out = NULL;
    if (!program || !mesh)
        return mfl_fail(MFL_INVALID, "%s is NULL", program ? "mesh" : "program");
    if (mfl_mesh_size(mesh) != program->graph.ranks)
        return mfl_fail(MFL_INVALID, "the program needs %d ranks, but the mesh has %d",
                        program->graph.ranks, mfl_mesh_size(mesh));
    MFL_TRY(check_stream(mesh, stream));
    mfl_executable *executable = calloc(1, sizeof *executable);
    if (!executable)
        return mfl_fail(MFL_NO_MEMORY, "allocating an executable");
    executable->mesh = mesh;
    executable->executor = executor_for(mesh);
    const mfl_status status = compile(executable, &program->graph, stream);
    if (status != MFL_OK) {
        mfl_executable_destroy(executable);
        return mfl_context(status, "compiling for rank %d", mfl_mesh_rank(mesh));
    }
    *out = executable;
    return MFL_OK;
}

void mfl_executable_destroy(mfl_executable *executable) {
    if (!executable)
        return;
    mfl_replay_destroy(executable->replay);
    if (executable->state)
        executable->executor->close(executable->state);
    for (size_t g = 0; executable->groups && g < executable->plan.groups.count; g++)
        mfl_group_destroy(executable->groups[g]);
    mfl_arena_release(&executable->plan.arena);
    free(executable);
}

/* ---- Running ---- */

typedef struct run {
    const mfl_executable *executable;
    const void *const *arguments;
    void *const *results;
    void *callers_stream;
    void *stream; /* of the current step */
    bool has_forked;
} run;

static void *address_of(const run *r, mfl_place place) {
    const mfl_buffer *buffer = &r->executable->plan.buffers.items[place.buffer];
    switch (buffer->storage) {
    case MFL_STORAGE_ARGUMENT: return (char *)r->arguments[buffer->where] + place.offset;
    case MFL_STORAGE_RESULT: return (char *)r->results[buffer->where] + place.offset;
    default: return r->executable->memory + buffer->where + place.offset;
    }
}

static mfl_status run_kernel(const run *r, const mfl_plan_step *step) {
    void *buffers[MFL_KERNEL_BUFFERS]; /* clearing them all would show in a small kernel's time */
    for (int p = 0; p < MFL_LOOP_BUFFERS; p++)
        buffers[p] = NULL;
    for (size_t p = 0; p < step->place_count; p++)
        buffers[p] = address_of(r, step->places[p]);
    if (step->kernel->kind == MFL_KERNEL_COPY && buffers[0] == buffers[1])
        return MFL_OK; /* from a donated argument to its result */
    return r->executable->executor->launch(r->executable->state, step->kernel, buffers, r->stream);
}

static mfl_status run_attention(const run *r, const mfl_plan_step *step) {
    void *addresses[MFL_ATTENTION_PLACES];
    for (size_t p = 0; p < step->place_count; p++)
        addresses[p] = address_of(r, step->places[p]);
    return mfl_planned_attention_run(step->attention, addresses, r->stream);
}

static mfl_status run_ragged(const run *r, const mfl_plan_step *step, mfl_group *group) {
    mfl_uneven uneven = *step->call->uneven;
    uneven.dst = address_of(r, step->places[0]);
    uneven.src = address_of(r, step->places[1]);
    uneven.send_offsets = address_of(r, step->places[2]);
    uneven.send_counts = address_of(r, step->places[3]);
    uneven.recv_offsets = address_of(r, step->places[4]);
    uneven.recv_counts = address_of(r, step->places[5]);
    return mfl_all_to_all_uneven(group, &uneven, r->stream);
}

static mfl_status run_call(const run *r, const mfl_plan_step *step) {
    const mfl_planned_call *call = step->call;
    for (size_t i = 0; i < call->operand_count; i++) {
        call->operands[i].dst = address_of(r, step->places[2 * i]);
        call->operands[i].src = address_of(r, step->places[2 * i + 1]);
    }
    mfl_group *group = r->executable->groups[call->group];
    const mfl_operand *only = call->operands;
    switch (call->kind) {
    case MFL_NODE_ALL_REDUCE:
        return mfl_all_reduce_many(group, call->operands, call->operand_count, call->op, r->stream);
    case MFL_NODE_REDUCE_SCATTER:
        return mfl_reduce_scatter(group, only->src, only->dst, only->count, only->dtype, call->op,
                                  r->stream);
    case MFL_NODE_ALL_GATHER:
        return mfl_all_gather(group, only->src, only->dst, only->count, only->dtype, r->stream);
    case MFL_NODE_COLLECTIVE_BROADCAST:
        return mfl_broadcast(group, only->src, only->dst, only->count, only->dtype, 0, r->stream);
    case MFL_NODE_RAGGED_ALL_TO_ALL: return run_ragged(r, step, group);
    case MFL_NODE_ALL_TO_ALL:
        return mfl_all_to_all(group, only->src, only->dst, only->count, only->dtype, r->stream);
    default:
        return mfl_collective_permute(group, call->operands, call->operand_count, call->sources,
                                      call->targets, call->pair_count, r->stream);
    }
}

/* Leaves `*next` as it is if the jump is not taken. */
static mfl_status run_jump(const run *r, const mfl_plan_step *step, size_t *next) {
    const mfl_executable *executable = r->executable;
    mfl_jump *jump = step->jump;
    size_t choice = 0;
    if (jump->kind == MFL_JUMP_COUNTED && ++jump->trips_made == jump->trips) {
        jump->trips_made = 0;
        return MFL_OK;
    }
    if (jump->kind == MFL_JUMP_SWITCH) {
        union {
            uint8_t truth;
            uint32_t index;
        } scalar;
        MFL_TRY(executable->executor->read(executable->state, address_of(r, step->places[0]),
                                           mfl_element_bytes(jump->dtype), &scalar, r->stream));
        if (mfl_mesh_gpu(executable->mesh) >= 0) /* a collective that failed leaves rubbish */
            MFL_TRY(mfl_mesh_check(executable->mesh));
        choice = jump->dtype == MFL_BOOL ? scalar.truth : scalar.index;
    }
    *next = jump->targets[mfl_min(choice, jump->target_count - 1)];
    return MFL_OK;
}

static mfl_status cross(run *r, mfl_crossing crossing) {
    r->has_forked = true;
    return r->executable->executor->cross(r->executable->state, crossing, r->callers_stream,
                                          &r->stream);
}

/* Runs step `*next`, and leaves there the one to follow. */
static mfl_status run_step(run *r, size_t *next) {
    const mfl_plan_step *step = &r->executable->plan.steps.items[(*next)++];
    const mfl_status status = step->kernel      ? run_kernel(r, step)
                              : step->attention ? run_attention(r, step)
                              : step->call      ? run_call(r, step)
                              : step->crossing  ? cross(r, *step->crossing)
                                                : run_jump(r, step, next);
    if (status != MFL_OK)
        return mfl_context(status, "line %d, column %d", step->location.line,
                           step->location.column);
    return MFL_OK;
}

/* ---- Pieces, which a GPU replays ---- */

typedef struct piece_run {
    run *run;
    size_t first;
} piece_run;

static mfl_status enqueue_piece(void *context, void *stream) {
    const piece_run *piece = context;
    run *r = piece->run;
    const mfl_plan_step *steps = r->executable->plan.steps.items;
    const size_t end = r->executable->pieces.ends[piece->first];

    /* A capture that failed half-way leaves these as they were then. */
    r->stream = stream;
    for (size_t s = piece->first; s < end; s++)
        if (steps[s].jump)
            steps[s].jump->trips_made = 0;

    int in_flight = 0;
    for (size_t next = piece->first; next < end;) {
        in_flight += mfl_flights_added(&steps[next]);
        MFL_TRY(run_step(r, &next));
        if (in_flight == 0)
            mfl_replay_seam(r->executable->replay);
    }
    return MFL_OK;
}

typedef mfl_status replay_call(mfl_replay *replay, const mfl_step *step, void *stream);

static mfl_status hand_to_replay(replay_call *call, run *r, size_t first) {
    const mfl_executable *executable = r->executable;
    const size_t pointers = executable->expected.argument_count + executable->expected.result_count;
    const mfl_step step = {
        .struct_size = sizeof step,
        .enqueue = enqueue_piece,
        .context = &(piece_run){r, first},
        .shape = MFL_BYTES_OF(first),
        .arguments = {executable->pointers, pointers * sizeof *executable->pointers},
    };
    return call(executable->replay, &step, r->callers_stream);
}

/* ---- The calls ---- */

static mfl_status begin(const run *r) {
    const mfl_executable *executable = r->executable;
    const mfl_expectations *expected = &executable->expected;
    MFL_TRY(check_stream(executable->mesh, r->stream));
    MFL_TRY(mfl_check_pointers(expected, r->arguments, r->results));
    if (!executable->replay)
        return MFL_OK;
    for (size_t i = 0; i < expected->argument_count; i++)
        executable->pointers[i] = r->arguments[i];
    for (size_t i = 0; i < expected->result_count; i++)
        executable->pointers[expected->argument_count + i] = r->results[i];
    return mfl_mesh_check(executable->mesh); /* a replayed collective would not tell */
}

static size_t end_of_piece(const mfl_executable *executable, size_t first) {
    return executable->replay ? executable->pieces.ends[first] : 0;
}

static mfl_status run_steps(run *r) {
    MFL_TRY(begin(r));
    for (size_t next = 0; next < r->executable->plan.steps.count;) {
        const size_t end = end_of_piece(r->executable, next);
        MFL_TRY(end ? hand_to_replay(mfl_replay_run, r, next) : run_step(r, &next));
        next = end ? end : next;
    }
    return MFL_OK;
}

mfl_status mfl_executable_prepare(mfl_executable *executable, const void *const *arguments,
                                  void *const *results, void *stream) {
    if (!executable)
        return mfl_fail(MFL_INVALID, "executable is NULL");
    run r = {executable, arguments, results, stream, stream, false};
    MFL_TRY(begin(&r));
    /* A piece that cannot be captured still runs, and the replay's counters say why. */
    for (size_t first = 0; first < executable->plan.steps.count; first++)
        if (end_of_piece(executable, first))
            (void)hand_to_replay(mfl_replay_prepare, &r, first);
    return mfl_mesh_check(executable->mesh);
}

const mfl_replay *mfl_executable_replay(const mfl_executable *executable) {
    return executable ? executable->replay : NULL;
}

mfl_status mfl_executable_run(mfl_executable *executable, const void *const *arguments,
                              void *const *results, void *stream) {
    if (!executable)
        return mfl_fail(MFL_INVALID, "executable is NULL");
    run r = {executable, arguments, results, stream, stream, false};
    const mfl_status status = run_steps(&r);
    if (status == MFL_OK)
        return MFL_OK;
    char cause[MFL_MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", mfl_last_error());
    mfl_mesh_abort(executable->mesh, cause);
    /* When the caller's stream has drained, nothing may still be using the caller's buffers. */
    if (r.has_forked && cross(&r, (mfl_crossing){.kind = MFL_CROSSING_RETURN}) == MFL_OK)
        (void)cross(&r, (mfl_crossing){.kind = MFL_CROSSING_JOIN});
    return mfl_fail(status, "%s", cause);
}
