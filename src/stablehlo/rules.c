#include "stablehlo/rules.h"

#include "stablehlo/importer.h"

#define ANY HLO_ANY_COUNT
#define PLAIN HLO_FORM_PLAIN

// clang-format off
static const hlo_rule rules[] = {
    {"builtin.module", HLO_FORM_MODULE, ANY, .lower = NULL},
    {"module", HLO_FORM_MODULE, ANY, .lower = NULL},
    {"func.func", HLO_FORM_FUNCTION, ANY, .lower = NULL},
    {"sdy.mesh", HLO_FORM_MESH, ANY, .lower = NULL},
    {"func.return", HLO_FORM_RETURN, ANY, .lower = NULL},
    {"return", HLO_FORM_RETURN, ANY, .lower = NULL},
    {"sdy.return", HLO_FORM_RETURN, ANY, .lower = NULL},
    {"stablehlo.return", HLO_FORM_RETURN, ANY, .lower = NULL},

    {"func.call", HLO_FORM_CALL, ANY, .bind = hlo_bind_call},
    {"call", HLO_FORM_CALL, ANY, .bind = hlo_bind_call},
    {"sdy.manual_computation", HLO_FORM_MANUAL, ANY, .bind = hlo_bind_manual},
    {"sdy.sharding_constraint", PLAIN, 1, .bind = hlo_bind_unchanged},

    {"stablehlo.constant", HLO_FORM_CONSTANT, 0, .lower = hlo_lower_constant},
    {"sdy.constant", HLO_FORM_CONSTANT, 0, .lower = hlo_lower_constant},
    {"stablehlo.partition_id", PLAIN, 0, .lower = hlo_lower_partition_id},
    {"stablehlo.iota", PLAIN, 0, .lower = hlo_lower_iota,
     .keywords = {{"dim", "iota_dimension", NULL}}},
    {"stablehlo.compare", PLAIN, 2, .lower = hlo_lower_compare,
     .keywords = {{"", "comparison_direction", NULL}, {"", "compare_type", NULL}}},
    {"stablehlo.convert", PLAIN, 1, .lower = hlo_lower_convert},
    {"stablehlo.select", PLAIN, 3, .lower = hlo_lower_select},
    {"stablehlo.clamp", PLAIN, 3, .lower = hlo_lower_clamp},
    {"chlo.square", PLAIN, 1, .lower = hlo_lower_square},
    {"stablehlo.broadcast_in_dim", PLAIN, 1, .lower = hlo_lower_broadcast,
     .keywords = {{"dims", "broadcast_dimensions", NULL}}},
    {"stablehlo.reshape", PLAIN, 1, .lower = hlo_lower_reshape},
    {"stablehlo.transpose", PLAIN, 1, .lower = hlo_lower_transpose,
     .keywords = {{"dims", "permutation", NULL}}},
    {"stablehlo.reverse", PLAIN, 1, .lower = hlo_lower_reverse,
     .keywords = {{"dims", "dimensions", NULL}}},
    {"stablehlo.slice", PLAIN, 1, .lower = hlo_lower_slice},
    {"stablehlo.concatenate", PLAIN, ANY, .lower = hlo_lower_concatenate,
     .keywords = {{"dim", "dimension", NULL}}},
    {"stablehlo.pad", PLAIN, 2, .lower = hlo_lower_pad,
     .keywords = {{"low", "edge_padding_low", NULL}, {"high", "edge_padding_high", NULL},
                  {"interior", "interior_padding", NULL}}},
    {"stablehlo.dot_general", PLAIN, 2, .lower = hlo_lower_dot,
     .keywords = {{"batching_dims", "lhs_batching_dimensions", "rhs_batching_dimensions"},
                  {"contracting_dims", "lhs_contracting_dimensions",
                   "rhs_contracting_dimensions"}}},
    {"stablehlo.reduce", HLO_FORM_REDUCE, ANY, .lower = hlo_lower_reduce},

    {"stablehlo.all_reduce", PLAIN, ANY, .lower = hlo_lower_all_reduce},
    {"stablehlo.reduce_scatter", PLAIN, 1, .lower = hlo_lower_reduce_scatter},
    {"stablehlo.all_gather", PLAIN, ANY, .lower = hlo_lower_all_gather},
    {"stablehlo.all_to_all", PLAIN, ANY, .lower = hlo_lower_all_to_all},
    {"stablehlo.collective_permute", PLAIN, 1, .lower = hlo_lower_permute},
};
// clang-format on

/* For the rest of the table of functions. */
static const hlo_rule elementwise = {"", PLAIN, ANY, .lower = hlo_lower_elementwise};

bool hlo_function_find(hlo_text name, mfl_function *function) {
    const hlo_text prefix = hlo_text_of("stablehlo.");
    if (name.length > prefix.length && memcmp(name.start, prefix.start, prefix.length) == 0)
        return mfl_function_find(name.start + prefix.length, name.length - prefix.length, function);
    return memchr(name.start, '.', name.length) &&
           mfl_function_find(name.start, name.length, function);
}

const hlo_rule *hlo_rule_find(hlo_text name) {
    for (size_t i = 0; i < MFL_COUNT_OF(rules); i++)
        if (hlo_text_is(name, rules[i].name))
            return &rules[i];
    return hlo_function_find(name, &(mfl_function){0}) ? &elementwise : NULL;
}
