#include "hierarchy/placement.h"

void mfl_place_members(const mfl_members *members, mfl_placement *placement, mfl_members *local) {
    const uint8_t *mesh_nodes = members->job->nodes;
    bool seen[MFL_MAX_RANKS] = {false};
    int placed = 0;
    *placement = (mfl_placement){0};
    for (int leader = 0; leader < members->size; leader++) {
        const int mesh_node = mesh_nodes[members->ranks[leader]];
        if (seen[mesh_node])
            continue;
        seen[mesh_node] = true;
        const int node = placement->nodes++;
        for (int member = leader; member < members->size; member++) {
            if (mesh_nodes[members->ranks[member]] != mesh_node)
                continue;
            placement->node_of[member] = (uint8_t)node;
            placement->place_of[member] = (uint8_t)(placed - placement->first[node]);
            placement->by_node[placed++] = (uint8_t)member;
        }
        placement->first[node + 1] = placed;
        placement->widest = (int)mfl_max(placement->widest, mfl_members_on(placement, node));
    }
    placement->node = placement->node_of[members->rank];
    placement->place = placement->place_of[members->rank];

    *local = *members;
    local->rank = placement->place;
    local->size = mfl_members_on(placement, placement->node);
    for (int place = 0; place < local->size; place++)
        local->ranks[place] = members->ranks[mfl_member_at(placement, placement->node, place)];
}
