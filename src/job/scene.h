/* A mesh together with the other meshes of its ranks' processes. PyTorch's process groups and
 * NCCL's communicators are a mesh each, so what holds a rank up is often in another.
 *
 * An actor is a rank of the home mesh, by its number, or a process met in another mesh. A process
 * is followed into other meshes only where it has a single rank: threads cannot be matched up. */
#ifndef MFL_JOB_SCENE_H
#define MFL_JOB_SCENE_H

#include "job/boards.h"
#include "job/job.h"

enum { MFL_NO_ACTOR = -1, MFL_MAX_ACTORS = MFL_MAX_RANKS };

typedef struct mfl_scene {
    mfl_board_view home;
    mfl_board_views others; /* may hold the home board again */
    int actor_count;
    struct mfl_actor {
        uint64_t process; /* 0 if it is not to be followed */
        int pid;
        bool is_remote; /* on another node, so that only hearsay tells of its waits */
        bool explored;
    } actors[MFL_MAX_ACTORS];
} mfl_scene;

void mfl_scene_open(mfl_scene *scene, mfl_board_view home);
void mfl_scene_open_job(mfl_scene *scene, const mfl_job *job);
void mfl_scene_close(mfl_scene *scene);

/* A mesh in which an actor has a rank. */
typedef struct mfl_role {
    size_t next; /* for mfl_scene_next_role */
    mfl_board_view view;
    int rank;
    bool at_home;
} mfl_role;

/* Steps through an actor's roles, the one at home first, from a `role` of zeros. */
bool mfl_scene_next_role(mfl_scene *scene, int actor, mfl_role *role);

/* The actor for a process, or MFL_NO_ACTOR. One that no known board has is taken to be remote. */
int mfl_scene_meet(mfl_scene *scene, mfl_process who);

/* Meets every process of this node that has a rank in that mesh. */
void mfl_scene_add_cast(mfl_scene *scene, const mfl_board_view *view);

/* Restates a notice, made in a role, in terms of actors. False if it names none. */
bool mfl_scene_translate(mfl_scene *scene, const mfl_role *role, mfl_notice *notice);

/* Adds to its words that it is not of the home mesh. */
void mfl_notice_mark_elsewhere(mfl_notice *notice);

/* The actor's host waits, in all its meshes, that were renewed after `oldest`. */
int mfl_scene_waits(mfl_scene *scene, int actor, uint64_t oldest, mfl_notice out[MFL_NOTICES]);

typedef struct mfl_actor_name {
    char text[96];
} mfl_actor_name;

/* Such as "process 4242 (number 2 of 8)", by the largest of its meshes. */
mfl_actor_name mfl_scene_process_name(mfl_scene *scene, int actor);

/* "rank 2", or that for an outsider. */
mfl_actor_name mfl_scene_name(mfl_scene *scene, int actor);

#endif
