/* The builder's calls by name, each beside the formats of its arguments. */
#include "operations.h"

#include <string.h>

enum { MAX_ARGUMENTS = 7 };

typedef union value {
    void *address;
    const char *text;
    int integer;
    int64_t wide;
    size_t size;
    double real;
    mfl_dims dims;
} value;

typedef struct operation {
    const char *name;
    PyObject *const *arguments;
    size_t count;
    bool found;
    value values[MAX_ARGUMENTS];
} operation;

static bool unpack_dims(PyObject *sequence, mfl_dims *dims) {
    size_t count;
    int64_t *items = unpack_each(sequence, 'l', sizeof *items, &count);
    if (items && count > MFL_MAX_DIMENSIONS) {
        fail(MFL_INVALID, "%R has over %d entries", sequence, MFL_MAX_DIMENSIONS);
    } else if (items) {
        dims->count = (int)count;
        memcpy(dims->at, items, count * sizeof *items);
    }
    PyMem_Free(items);
    return !PyErr_Occurred();
}

/* If that is what was asked for, unpacks its arguments. In the format, D is an mfl_dims. */
static bool is(operation *asked, const char *name, const char *format) {
    if (strcmp(asked->name, name) != 0 || asked->count != strlen(format))
        return false;
    asked->found = true;
    for (size_t i = 0; format[i]; i++) {
        value *out = &asked->values[i];
        const char letter[] = {format[i], 0};
        if (*letter == 'D' ? !unpack_dims(asked->arguments[i], &out->dims)
                           : !unpack(&asked->arguments[i], 1, letter, out))
            return false;
    }
    return true;
}

static mfl_tensor *build_structure(mfl_draft *draft, operation *asked) {
    const value *a = asked->values;
    if (is(asked, "argument", "iDs"))
        return mfl_draft_argument(draft, a[0].integer, a[1].dims, a[2].text);
    if (is(asked, "result", "ps"))
        mfl_draft_result(draft, a[0].address, a[1].text);
    if (is(asked, "update", "pp"))
        mfl_draft_update(draft, a[0].address, a[1].address);
    if (is(asked, "constant", "iDp"))
        return mfl_draft_constant(draft, a[0].integer, a[1].dims, a[2].address);
    if (is(asked, "iota", "il"))
        return mfl_draft_iota(draft, a[0].integer, a[1].wide);
    if (is(asked, "axis_index", "s"))
        return mfl_draft_axis_index(draft, a[0].text);
    if (is(asked, "for", "ipn"))
        return mfl_draft_for(draft, a[0].integer, a[1].address, a[2].size);
    if (is(asked, "while", "pn"))
        mfl_draft_while(draft, a[0].address, a[1].size);
    if (is(asked, "do", "p"))
        mfl_draft_do(draft, a[0].address);
    if (is(asked, "if", "ppn"))
        mfl_draft_if(draft, a[0].address, a[1].address, a[2].size);
    if (is(asked, "switch", "ppn"))
        mfl_draft_switch(draft, a[0].address, a[1].address, a[2].size);
    if (is(asked, "else", ""))
        mfl_draft_else(draft);
    if (is(asked, "end", ""))
        mfl_draft_end(draft);
    return NULL;
}

static mfl_tensor *build_elementwise(operation *asked) {
    const value *a = asked->values;
    if (is(asked, "scalar", "pd"))
        return mfl_tensor_scalar(a[0].address, a[1].real);
    if (is(asked, "unary", "sp"))
        return mfl_tensor_unary(a[0].text, a[1].address);
    if (is(asked, "binary", "psp"))
        return mfl_tensor_binary(a[0].address, a[1].text, a[2].address);
    if (is(asked, "select", "ppp"))
        return mfl_tensor_select(a[0].address, a[1].address, a[2].address);
    if (is(asked, "convert", "pi"))
        return mfl_tensor_convert(a[0].address, a[1].integer);
    if (is(asked, "bitcast", "pi"))
        return mfl_tensor_bitcast(a[0].address, a[1].integer);
    return NULL;
}

static mfl_tensor *build_layout(operation *asked) {
    const value *a = asked->values;
    if (is(asked, "broadcast_to", "pD"))
        return mfl_tensor_broadcast_to(a[0].address, a[1].dims);
    if (is(asked, "reshape", "pD"))
        return mfl_tensor_reshape(a[0].address, a[1].dims);
    if (is(asked, "transpose", "pD"))
        return mfl_tensor_transpose(a[0].address, a[1].dims);
    if (is(asked, "reverse", "pi"))
        return mfl_tensor_reverse(a[0].address, a[1].integer);
    if (is(asked, "slice", "pilll"))
        return mfl_tensor_slice(a[0].address, a[1].integer, a[2].wide, a[3].wide, a[4].wide);
    if (is(asked, "concatenate", "pni"))
        return mfl_tensor_concatenate(a[0].address, a[1].size, a[2].integer);
    if (is(asked, "pad", "piplll"))
        return mfl_tensor_pad(a[0].address, a[1].integer, a[2].address, a[3].wide, a[4].wide,
                              a[5].wide);
    if (is(asked, "shard", "ps"))
        return mfl_tensor_shard(a[0].address, a[1].text);
    return NULL;
}

static mfl_tensor *build_indexing(operation *asked) {
    const value *a = asked->values;
    if (is(asked, "dynamic_slice", "pipl"))
        return mfl_tensor_dynamic_slice(a[0].address, a[1].integer, a[2].address, a[3].wide);
    if (is(asked, "dynamic_update", "pipp"))
        return mfl_tensor_dynamic_update(a[0].address, a[1].integer, a[2].address, a[3].address);
    if (is(asked, "take", "pip"))
        return mfl_tensor_take(a[0].address, a[1].integer, a[2].address);
    if (is(asked, "take_along", "pip"))
        return mfl_tensor_take_along(a[0].address, a[1].integer, a[2].address);
    if (is(asked, "put", "pipp"))
        return mfl_tensor_put(a[0].address, a[1].integer, a[2].address, a[3].address);
    if (is(asked, "accumulate", "pipip"))
        return mfl_tensor_accumulate(a[0].address, a[1].integer, a[2].address, a[3].integer,
                                     a[4].address);
    if (is(asked, "argsort", "pi"))
        return mfl_tensor_argsort(a[0].address, a[1].integer);
    if (is(asked, "top_k", "plp"))
        return mfl_tensor_top_k(a[0].address, a[1].wide, a[2].address);
    return NULL;
}

static mfl_tensor *build_sum(operation *asked) {
    const value *a = asked->values;
    if (is(asked, "einsum", "spp"))
        return mfl_tensor_einsum(a[0].text, a[1].address, a[2].address);
    if (is(asked, "einsum_as", "ispp"))
        return mfl_tensor_einsum_as(a[0].integer, a[1].text, a[2].address, a[3].address);
    if (is(asked, "reduce", "piD"))
        return mfl_tensor_reduce(a[0].address, a[1].integer, a[2].dims);
    if (is(asked, "scan", "pii"))
        return mfl_tensor_scan(a[0].address, a[1].integer, a[2].integer);
    if (is(asked, "pool", "piDD"))
        return mfl_tensor_pool(a[0].address, a[1].integer, a[2].dims, a[3].dims);
    if (is(asked, "convolve", "ppDD"))
        return mfl_tensor_convolve(a[0].address, a[1].address, a[2].dims, a[3].dims);
    if (is(asked, "attention", "pppppd"))
        return mfl_tensor_attention(a[0].address, a[1].address, a[2].address, a[3].address,
                                    a[4].address, (float)a[5].real);
    if (is(asked, "attention_backward", "ppp")) /* the last receives the gradients */
        *(mfl_attention_gradients *)a[2].address =
            mfl_tensor_attention_backward(a[0].address, a[1].address);
    return NULL;
}

static mfl_tensor *build_collective(operation *asked) {
    const value *a = asked->values;
    if (is(asked, "all_reduce", "psi"))
        return mfl_tensor_all_reduce(a[0].address, a[1].text, a[2].integer);
    if (is(asked, "reduce_scatter", "psii"))
        return mfl_tensor_reduce_scatter(a[0].address, a[1].text, a[2].integer, a[3].integer);
    if (is(asked, "all_gather", "psi"))
        return mfl_tensor_all_gather(a[0].address, a[1].text, a[2].integer);
    if (is(asked, "all_to_all", "psii"))
        return mfl_tensor_all_to_all(a[0].address, a[1].text, a[2].integer, a[3].integer);
    if (is(asked, "collective_broadcast", "ps"))
        return mfl_tensor_collective_broadcast(a[0].address, a[1].text);
    if (is(asked, "collective_permute", "psppn"))
        return mfl_tensor_collective_permute(a[0].address, a[1].text, a[2].address, a[3].address,
                                             a[4].size);
    if (is(asked, "rotate", "psi"))
        return mfl_tensor_rotate(a[0].address, a[1].text, a[2].integer);
    if (is(asked, "ragged_all_to_all", "ppspppp"))
        return mfl_tensor_ragged_all_to_all(a[0].address, a[1].address, a[2].text, a[3].address,
                                            a[4].address, a[5].address, a[6].address);
    return NULL;
}

mfl_tensor *build_operation(mfl_draft *draft, PyObject *const *arguments, Py_ssize_t given) {
    static mfl_tensor *(*const families[])(operation *) = {
        build_elementwise, build_layout, build_indexing, build_sum, build_collective};
    operation asked = {.arguments = arguments + 1, .count = (size_t)given - 1};
    if (!unpack(arguments, given > 0, "s", &asked.name))
        return NULL;
    if (!asked.name)
        return fail(MFL_INVALID, "the call has no name");
    mfl_tensor *made = build_structure(draft, &asked);
    for (size_t i = 0; !asked.found && i < sizeof families / sizeof *families; i++)
        made = families[i](&asked);
    return asked.found
               ? made
               : fail(MFL_INVALID, "no call %s takes %zu arguments", asked.name, asked.count);
}
