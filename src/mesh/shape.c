#include "mesh/shape.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

/* name: any characters but blanks, ',' and '=' */
static mfl_status read_name(const char **cursor, char name[MFL_AXIS_NAME_BYTES]) {
    const char *start = skip_blanks(*cursor);
    const size_t length = strcspn(start, " \t,=");
    if (length == 0)
        return mfl_fail(MFL_INVALID, "an axis has no name");
    if (length >= MFL_AXIS_NAME_BYTES)
        return mfl_fail(MFL_INVALID, "an axis's name is longer than %d bytes",
                        MFL_AXIS_NAME_BYTES - 1);
    memcpy(name, start, length);
    name[length] = '\0';
    *cursor = skip_blanks(start + length);
    return MFL_OK;
}

/* Steps over a ',' and tells whether there was one. */
static mfl_status read_separator(const char **cursor, bool *more) {
    *more = **cursor == ',';
    if (!*more && **cursor)
        return mfl_fail(MFL_INVALID, "expected a comma before \"%s\"", *cursor);
    *cursor += *more;
    return MFL_OK;
}

static int find_axis(const mfl_shape *shape, const char *name) {
    for (int axis = 0; axis < shape->axis_count; axis++)
        if (strcmp(shape->axes[axis].name, name) == 0)
            return axis;
    return -1;
}

/* axis: name '=' size */
static mfl_status read_axis(const char **cursor, mfl_shape *shape) {
    if (shape->axis_count == MFL_MAX_AXES)
        return mfl_fail(MFL_INVALID, "there are more than %d axes", MFL_MAX_AXES);
    char *name = shape->axes[shape->axis_count].name;
    MFL_TRY(read_name(cursor, name));
    if (find_axis(shape, name) >= 0)
        return mfl_fail(MFL_INVALID, "axis \"%s\" comes twice", name);
    char *end = NULL;
    const long size = **cursor == '=' ? strtol(*cursor + 1, &end, 10) : 0;
    if (size < 1 || size > MFL_MAX_RANKS)
        return mfl_fail(MFL_INVALID, "axis \"%s\" needs a size from 1 to %d, as in \"x=2,y=4\"",
                        name, MFL_MAX_RANKS);
    shape->axes[shape->axis_count++].size = (int)size;
    *cursor = skip_blanks(end);
    return MFL_OK;
}

/* shape: axis (',' axis)* */
static mfl_status read_shape(const char *cursor, int ranks, mfl_shape *shape) {
    long long product = 1;
    for (bool more = true; more;) {
        MFL_TRY(read_axis(&cursor, shape));
        MFL_TRY(read_separator(&cursor, &more));
        product *= shape->axes[shape->axis_count - 1].size;
    }
    if (product != ranks)
        return mfl_fail(MFL_INVALID, "it has %lld ranks, but the job has %d%s", product, ranks,
                        ranks == 1 ? " (was it started by `meshfold launch`?)" : "");
    return MFL_OK;
}

mfl_status mfl_shape_parse(const char *text, int ranks, mfl_shape *shape) {
    if (!text) {
        *shape = (mfl_shape){.axis_count = 1, .axes = {{"x", ranks}}};
        return MFL_OK;
    }
    *shape = (mfl_shape){0};
    const mfl_status status = read_shape(text, ranks, shape);
    return status == MFL_OK ? MFL_OK : mfl_context(status, "shape \"%.400s\"", text);
}

mfl_shape_text mfl_shape_print(const mfl_shape *shape) {
    mfl_shape_text out = {""};
    size_t used = 0;
    for (int axis = 0; axis < shape->axis_count; axis++)
        used += snprintf(out.text + used, sizeof out.text - used, "%s%s=%d", axis ? "," : "",
                         shape->axes[axis].name, shape->axes[axis].size);
    return out;
}

/* axes: (name (',' name)*)? */
static mfl_status read_axes(const mfl_shape *shape, const char *cursor, mfl_axes *axes) {
    unsigned seen = 0;
    for (bool more = *skip_blanks(cursor) != '\0'; more;) {
        char name[MFL_AXIS_NAME_BYTES];
        MFL_TRY(read_name(&cursor, name));
        const int axis = find_axis(shape, name);
        if (axis < 0)
            return mfl_fail(MFL_INVALID, "the mesh \"%s\" has no axis \"%s\"",
                            mfl_shape_print(shape).text, name);
        if (seen >> axis & 1)
            return mfl_fail(MFL_INVALID, "axis \"%s\" comes twice", name);
        seen |= 1U << axis;
        axes->indices[axes->count++] = axis;
        MFL_TRY(read_separator(&cursor, &more));
    }
    return MFL_OK;
}

mfl_status mfl_axes_parse(const mfl_shape *shape, const char *text, mfl_axes *axes) {
    *axes = (mfl_axes){0};
    if (!text) {
        for (; axes->count < shape->axis_count; axes->count++)
            axes->indices[axes->count] = axes->count;
        return MFL_OK;
    }
    const mfl_status status = read_axes(shape, text, axes);
    return status == MFL_OK ? MFL_OK : mfl_context(status, "axes \"%.400s\"", text);
}

mfl_shape_text mfl_axes_print(const mfl_shape *shape, const mfl_axes *axes) {
    mfl_shape_text out = {""};
    size_t used = 0;
    for (int i = 0; i < axes->count; i++)
        used += snprintf(out.text + used, sizeof out.text - used, "%s%s", i ? "," : "",
                         shape->axes[axes->indices[i]].name);
    return out;
}

int mfl_axes_ranks(const mfl_shape *shape, const mfl_axes *axes, int rank, int *ranks) {
    int count = 1;
    ranks[0] = rank;
    /* From the fastest axis to the slowest, repeat the list so far at each position along it. */
    for (int i = axes->count - 1; i >= 0; i--) {
        const int size = shape->axes[axes->indices[i]].size;
        int stride = 1;
        for (int later = axes->indices[i] + 1; later < shape->axis_count; later++)
            stride *= shape->axes[later].size;
        const int own_position = rank / stride % size;
        for (int position = size - 1; position >= 0; position--)
            for (int k = 0; k < count; k++)
                ranks[position * count + k] = ranks[k] + (position - own_position) * stride;
        count *= size;
    }
    return count;
}
