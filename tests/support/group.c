#include "support/group.h"

#include <stdlib.h>
#include <string.h>

typedef struct axis {
    int size;
    int stride; /* in mesh ranks */
} axis;

static axis find_axis(const char *shape, char name) {
    const char *entry = strchr(shape, name);
    axis found = {(int)strtol(entry + 2, NULL, 10), 1};
    while ((entry = strchr(entry + 2, '=')))
        found.stride *= (int)strtol(entry + 1, NULL, 10);
    return found;
}

/* Starts from this rank alone and spreads each member along each axis in turn. */
static void list_members(const rank *self, const char *axes, group *out) {
    out->size = 1;
    out->members[0] = self->index;
    for (; *axes; axes++) {
        if (*axes == ',')
            continue;
        const axis along = find_axis(self->plan->shape, *axes);
        const int own = self->index / along.stride % along.size;
        out->size *= along.size;
        for (int i = out->size - 1; i >= 0; i--)
            out->members[i] = out->members[i / along.size] + (i % along.size - own) * along.stride;
    }
}

static int position_of(const group *in, int mesh_rank) {
    for (int i = 0; i < in->size; i++)
        if (in->members[i] == mesh_rank)
            return i;
    return -1;
}

static void require_position(rank *self, const group *made) {
    const int rank_given = mfl_group_rank(made->handle);
    const int size_given = mfl_group_size(made->handle);
    require(self, rank_given == made->rank && size_given == made->size,
            "is rank %d of %d in its group, wanted %d of %d", rank_given, size_given, made->rank,
            made->size);
}

group group_by_axes_alone(rank *self, const char *axes) {
    group made = {.size = self->size};
    for (int i = 0; i < made.size; i++)
        made.members[i] = i;
    if (axes)
        list_members(self, axes, &made);
    made.rank = position_of(&made, self->index);
    require_ok(self, mfl_mesh_group(self->mesh, axes, &made.handle));
    require_position(self, &made);
    return made;
}

group group_by_axes(rank *self, const char *axes) {
    rank_meet(self);
    const group made = group_by_axes_alone(self, axes);
    rank_meet(self);
    return made;
}

group group_by_list(rank *self, const int *members, int size) {
    group made = {.size = size};
    memcpy(made.members, members, size * sizeof *members);
    made.rank = position_of(&made, self->index);
    rank_meet(self);
    if (made.rank >= 0) {
        require_ok(self, mfl_group_create(self->mesh, members, size, &made.handle));
        require_position(self, &made);
    }
    rank_meet(self);
    return made;
}
