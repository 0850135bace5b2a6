#include "graph/exec/planner.h"

/* ---- Views ---- */

bool mfl_view_is_dense(const mfl_view *view) {
    int64_t stride = 1;
    for (int d = view->type.dimensions - 1; d >= 0; d--) {
        if (view->type.shape[d] != 1 && view->strides[d] != stride)
            return false;
        stride *= view->type.shape[d];
    }
    return true;
}

mfl_place mfl_view_place(const mfl_view *view) {
    return (mfl_place){view->buffer, (size_t)view->offset * mfl_element_bytes(view->type.dtype)};
}

static mfl_view with_shape(const mfl_view *view, const mfl_type *like) {
    mfl_view result = {.type = *like, .buffer = view->buffer, .offset = view->offset};
    result.type.dtype = view->type.dtype;
    return result;
}

mfl_view mfl_view_reshape(const mfl_view *view, const mfl_type *like) {
    mfl_view result = with_shape(view, like);
    for (int d = 0; d < like->dimensions; d++)
        result.strides[d] = mfl_type_span(like, d + 1, like->dimensions);
    return result;
}

mfl_view mfl_view_broadcast(const mfl_view *view, const mfl_type *like, mfl_integers dimensions) {
    mfl_view result = with_shape(view, like);
    for (size_t d = 0; d < dimensions.count; d++)
        result.strides[dimensions.items[d]] = view->type.shape[d] == 1 ? 0 : view->strides[d];
    return result;
}

mfl_view mfl_view_transpose(const mfl_view *view, mfl_integers order) {
    mfl_view result = *view;
    for (size_t d = 0; d < order.count; d++) {
        result.type.shape[d] = view->type.shape[order.items[d]];
        result.strides[d] = view->strides[order.items[d]];
    }
    return result;
}

void mfl_view_narrow(mfl_view *view, int dimension, int64_t start, int64_t count, int64_t step) {
    view->type.shape[dimension] = count;
    if (count > 0)
        view->offset += start * view->strides[dimension];
    if (count > 1) /* otherwise the step may be anything, and overflow */
        view->strides[dimension] *= step;
}

/* ---- Buffers and steps ---- */

mfl_view mfl_planner_buffer(mfl_planner *planner, mfl_buffer buffer, const mfl_type *type) {
    mfl_plan *plan = planner->plan;
    const mfl_view start = {.type = *type, .buffer = plan->buffers.count};
    buffer.bytes = mfl_type_bytes(type);
    mfl_planner_note(planner, mfl_arena_append(&plan->arena, &plan->buffers, buffer));
    return mfl_view_reshape(&start, type);
}

mfl_view mfl_planner_temporary(mfl_planner *planner, const mfl_type *type) {
    return mfl_planner_buffer(planner, (mfl_buffer){.storage = MFL_STORAGE_TEMPORARY}, type);
}

static mfl_status append_kernel(mfl_planner *planner, const mfl_kernel *kernel,
                                const mfl_view *views, size_t count) {
    mfl_plan *plan = planner->plan;
    mfl_plan_step step = {.place_count = count, .location = planner->location};
    MFL_TRY(mfl_arena_new(&plan->arena, &step.kernel, 1));
    MFL_TRY(mfl_arena_new(&plan->arena, &step.places, count));
    *step.kernel = *kernel;
    for (size_t i = 0; i < count; i++)
        step.places[i] = mfl_view_place(&views[i]);
    return mfl_arena_append(&plan->arena, &plan->steps, step);
}

void mfl_planner_kernel(mfl_planner *planner, const mfl_kernel *kernel, const mfl_view *views,
                        size_t count) {
    if (mfl_type_count(&views[0].type) > 0)
        mfl_planner_note(planner, append_kernel(planner, kernel, views, count));
}

/* The shallowest nest that walks views of one shape together: dimensions of one element vanish, and
 * one that every view walks as a continuation of the next merges with it. */
static mfl_loop loop_over(const mfl_view *views, int count) {
    const mfl_type *type = &views[0].type;
    mfl_loop loop = {.buffers = count, .count = mfl_type_count(type)};
    for (int d = 0; d < type->dimensions; d++) {
        if (type->shape[d] == 1)
            continue;
        bool merges = loop.dimensions > 0;
        for (int v = 0; merges && v < count; v++)
            merges = loop.strides[v][loop.dimensions - 1] == views[v].strides[d] * type->shape[d];
        if (!merges)
            loop.shape[loop.dimensions++] = 1;
        loop.shape[loop.dimensions - 1] *= type->shape[d];
        for (int v = 0; v < count; v++)
            loop.strides[v][loop.dimensions - 1] = views[v].strides[d];
    }
    if (loop.dimensions == 0)
        loop.shape[loop.dimensions++] = 1;
    for (int v = 0; v < count; v++)
        loop.dtypes[v] = views[v].type.dtype;
    return loop;
}

void mfl_planner_copy(mfl_planner *planner, const mfl_view *to, const mfl_view *from) {
    const mfl_view views[] = {*to, *from};
    const mfl_kernel kernel = {.kind = MFL_KERNEL_COPY, .loop = loop_over(views, 2)};
    mfl_planner_kernel(planner, &kernel, views, 2);
}

mfl_view mfl_planner_map(mfl_planner *planner, mfl_function function, mfl_dtype dtype,
                         const mfl_view *inputs, size_t count) {
    mfl_type type = inputs[0].type;
    type.dtype = dtype;
    mfl_view views[MFL_KERNEL_BUFFERS] = {mfl_planner_temporary(planner, &type)};
    for (size_t i = 0; i < count; i++)
        views[1 + i] = inputs[i];
    mfl_kernel kernel = {.kind = MFL_KERNEL_MAP, .loop = loop_over(views, 1 + (int)count)};
    kernel.loop.function = function;
    mfl_planner_kernel(planner, &kernel, views, 1 + count);
    return views[0];
}

void mfl_planner_densify(mfl_planner *planner, mfl_view *view) {
    if (mfl_view_is_dense(view))
        return;
    const mfl_view copy = mfl_planner_temporary(planner, &view->type);
    mfl_planner_copy(planner, &copy, view);
    *view = copy;
}
