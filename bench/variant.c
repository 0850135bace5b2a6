#include "variant.h"

#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "measure/timer.h"

typedef struct count_table {
    size_t send_counts[MFL_MAX_RANKS], send_offsets[MFL_MAX_RANKS];
    size_t recv_counts[MFL_MAX_RANKS], recv_offsets[MFL_MAX_RANKS];
} count_table;

int variant_parse(const char *name, variant *out) {
    enum { ALLOC, UNTIMED, DEVICE, PACKED, CLUSTER_2, CLUSTER_4, TRAIT_COUNT };
    static const char *const traits[TRAIT_COUNT] = {"alloc",  "untimed",  "device",
                                                    "packed", "cluster2", "cluster4"};
    *out = (variant){.name = name};
    char copy[128], *rest = copy;
    snprintf(copy, sizeof copy, "%s", name);
    if (strcmp(strsep(&rest, "-"), "meshfold") != 0)
        return cli_error(CLI_USAGE, "a side is \"%s\"; need peer, meshfold or meshfold-...", name);
    for (const char *word; (word = strsep(&rest, "-"));) {
        int trait = 0;
        CLI_TRY(cli_parse_choice("part of a side's name", word, traits, TRAIT_COUNT, &trait));
        out->mesh_buffers |= trait == ALLOC;
        out->untimed |= trait == UNTIMED;
        out->counts_on_device |= trait == DEVICE || trait == PACKED;
        out->packed |= trait == PACKED;
        if (trait == CLUSTER_2 || trait == CLUSTER_4)
            out->cluster_size = trait == CLUSTER_2 ? 2 : 4;
    }
    if (out->mesh_buffers && out->untimed)
        return cli_error(CLI_USAGE, "%s: only the mesh with a timeout has buffers", name);
    return CLI_OK;
}

int variant_open(variant *self, mfl_mesh *mesh) {
    void *table = NULL;
    if (self->counts_on_device)
        CLI_TRY(cli_check(mfl_mesh_alloc(mesh, sizeof *self->table, &table)));
    self->table = table;
    self->mesh = mesh;
    return cli_check(mfl_mesh_group(mesh, NULL, &self->group));
}

static bool takes_general_form(const variant *self) {
    return self->counts_on_device || self->cluster_size;
}

bool variant_applies(const variant *self, const workload *work) {
    return workload_is_uneven(work) || !takes_general_form(self);
}

static int call_general_form(void *context, const workload *work, const void *src, void *dst,
                             void *stream) {
    const variant *self = context;
    count_table *table = self->table;
    mfl_uneven exchange = {
        .struct_size = sizeof exchange,
        .src = src,
        .dst = dst,
        .dtype = work->dtype,
        .src_capacity = work->src_count,
        .dst_capacity = work->dst_count,
        .send_counts = table ? table->send_counts : work->send_counts,
        .send_offsets = table ? table->send_offsets : work->send_offsets,
        .counts_on_device = self->counts_on_device,
        .cluster_size = self->cluster_size,
    };
    if (table && self->packed) {
        exchange.packed_counts = table->recv_counts;
        exchange.packed_offsets = table->recv_offsets;
    } else {
        exchange.recv_counts = table ? table->recv_counts : work->recv_counts;
        exchange.recv_offsets = table ? table->recv_offsets : work->recv_offsets;
    }
    return cli_check(mfl_all_to_all_uneven(self->group, &exchange, stream));
}

int variant_begin(variant *self, rig *bench, const workload *work, side *out) {
    *out = takes_general_form(self) ? (side){.call = call_general_form, .context = self}
                                    : meshfold_side(self->group, false);
    out->name = self->name;
    out->mesh_buffers = self->mesh_buffers;
    if (!self->counts_on_device)
        return CLI_OK;
    count_table table = {0};
    memcpy(table.send_counts, work->send_counts, sizeof table.send_counts);
    memcpy(table.send_offsets, work->send_offsets, sizeof table.send_offsets);
    if (!self->packed) {
        memcpy(table.recv_counts, work->recv_counts, sizeof table.recv_counts);
        memcpy(table.recv_offsets, work->recv_offsets, sizeof table.recv_offsets);
    }
    return bench->timer->store(bench, self->table, &table, sizeof table);
}

static int count_unequal(rig *bench, const size_t *actual, const size_t *expected, int ranks,
                         uint64_t *unequal) {
    const void *view;
    CLI_TRY(bench->timer->fetch(bench, actual, (size_t)ranks * sizeof *actual, &view));
    for (int rank = 0; rank < ranks; rank++)
        *unequal += ((const size_t *)view)[rank] != expected[rank];
    return CLI_OK;
}

int variant_end(const variant *self, rig *bench, const workload *work, figure *result) {
    CLI_TRY(cli_check(mfl_mesh_check(self->mesh)));
    if (!self->packed)
        return CLI_OK;
    uint64_t wrong = 0;
    const count_table *table = self->table;
    CLI_TRY(count_unequal(bench, table->recv_counts, work->recv_counts, work->ranks, &wrong));
    CLI_TRY(count_unequal(bench, table->recv_offsets, work->recv_offsets, work->ranks, &wrong));
    CLI_TRY(gate_sum(&bench->gate, &wrong));
    result->wrong += wrong;
    return CLI_OK;
}
