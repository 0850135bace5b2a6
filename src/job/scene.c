#include "job/scene.h"

#include <stdio.h>
#include <sys/stat.h>

/* All zeros for a rank that has yet to join. */
static struct mfl_actor occupant(const mfl_board_view *view, int rank) {
    const mfl_seat *seat = &view->board->seats[rank];
    if (atomic_load(&view->board->presence[rank]) != MFL_AWAITED)
        return (struct mfl_actor){.process = seat->profile.process, .pid = seat->profile.pid};
    return (struct mfl_actor){seat->remote.token, seat->remote.pid,
                              .is_remote = seat->remote.token != 0};
}

/* The one rank that a process has in a mesh, or MFL_NO_ACTOR. */
static int only_rank_of(const mfl_board_view *view, uint64_t process) {
    int found = MFL_NO_ACTOR;
    int count = 0;
    for (int rank = 0; process && rank < view->size; rank++) {
        if (occupant(view, rank).process == process) {
            found = rank;
            count++;
        }
    }
    return count == 1 ? found : MFL_NO_ACTOR;
}

/* Finds an actor's other meshes. With fewer of them, a scene only explains less. */
static void explore(mfl_scene *scene, int actor) {
    struct mfl_actor *who = &scene->actors[actor];
    if (who->process && !who->is_remote && !who->explored)
        (void)mfl_board_views_add(&scene->others, who->pid);
    who->explored = true;
}

void mfl_scene_open(mfl_scene *scene, mfl_board_view home) {
    *scene = (mfl_scene){.home = home, .actor_count = home.size};
    for (int rank = 0; rank < home.size; rank++) {
        scene->actors[rank] = occupant(&home, rank);
        if (only_rank_of(&home, scene->actors[rank].process) != rank)
            scene->actors[rank].process = 0;
    }
}

void mfl_scene_open_job(mfl_scene *scene, const mfl_job *job) {
    struct stat file = {0};
    (void)fstat(job->board_descriptor, &file);
    mfl_scene_open(scene, (mfl_board_view){job->board, job->size, file.st_ino});
    explore(scene, job->rank); /* for what its meshes know of processes on other nodes */
}

void mfl_scene_close(mfl_scene *scene) {
    mfl_board_views_free(&scene->others);
}

bool mfl_scene_next_role(mfl_scene *scene, int actor, mfl_role *role) {
    if (role->next == 0 && actor < scene->home.size) {
        *role = (mfl_role){1, scene->home, actor, true};
        return true;
    }
    explore(scene, actor);
    for (size_t next = mfl_max(role->next, 1); next <= scene->others.count; next++) {
        const mfl_board_view *view = &scene->others.list[next - 1];
        const int rank = only_rank_of(view, scene->actors[actor].process);
        if (view->inode != scene->home.inode && rank != MFL_NO_ACTOR) {
            *role = (mfl_role){next + 1, *view, rank, false};
            return true;
        }
    }
    return false;
}

static int meet(mfl_scene *scene, struct mfl_actor who) {
    for (int actor = 0; actor < scene->actor_count; actor++)
        if (scene->actors[actor].process == who.process)
            return actor;
    if (scene->actor_count == MFL_MAX_ACTORS)
        return MFL_NO_ACTOR;
    scene->actors[scene->actor_count] = who;
    return scene->actor_count++;
}

static int actor_at(mfl_scene *scene, const mfl_board_view *view, int rank) {
    const struct mfl_actor who = occupant(view, rank);
    return only_rank_of(view, who.process) == rank ? meet(scene, who) : MFL_NO_ACTOR;
}

int mfl_scene_meet(mfl_scene *scene, mfl_process who) {
    if (!who.token)
        return MFL_NO_ACTOR;
    for (size_t i = 0; i < scene->others.count; i++) {
        const int rank = only_rank_of(&scene->others.list[i], who.token);
        if (rank != MFL_NO_ACTOR)
            return actor_at(scene, &scene->others.list[i], rank);
    }
    return meet(scene, (struct mfl_actor){who.token, who.pid, .is_remote = true});
}

void mfl_scene_add_cast(mfl_scene *scene, const mfl_board_view *view) {
    for (int rank = 0; rank < view->size; rank++)
        if (!occupant(view, rank).is_remote)
            (void)actor_at(scene, view, rank);
}

void mfl_notice_mark_elsewhere(mfl_notice *notice) {
    static const char mark[] = " in another mesh";
    const size_t used = strlen(notice->doing);
    if (!strstr(notice->doing, mark))
        snprintf(notice->doing + used, sizeof notice->doing - used, mark);
}

bool mfl_scene_translate(mfl_scene *scene, const mfl_role *role, mfl_notice *notice) {
    const mfl_rank_set ranks = notice->missing;
    bool any = false;
    notice->missing = (mfl_rank_set){0};
    for (int rank = 0; rank < role->view.size; rank++) {
        if (!mfl_rank_set_has(&ranks, rank))
            continue;
        const int actor = role->at_home ? rank : actor_at(scene, &role->view, rank);
        if (actor != MFL_NO_ACTOR)
            mfl_rank_set_add(&notice->missing, actor);
        any |= actor != MFL_NO_ACTOR;
    }
    if (!role->at_home)
        mfl_notice_mark_elsewhere(notice);
    return any;
}

int mfl_scene_waits(mfl_scene *scene, int actor, uint64_t oldest, mfl_notice out[MFL_NOTICES]) {
    int count = 0;
    for (mfl_role role = {0}; count == 0 && mfl_scene_next_role(scene, actor, &role);) {
        const int found =
            mfl_notices_read_blocking(&role.view.board->journals[role.rank], oldest, out);
        for (int i = 0; i < found; i++)
            if (mfl_scene_translate(scene, &role, &out[i]))
                out[count++] = out[i];
    }
    return count;
}

mfl_actor_name mfl_scene_process_name(mfl_scene *scene, int actor) {
    mfl_actor_name name;
    mfl_role largest = {0};
    for (mfl_role role = {0}; mfl_scene_next_role(scene, actor, &role);)
        if (role.view.size > largest.view.size)
            largest = role;
    const struct mfl_actor *who = &scene->actors[actor];
    if (largest.view.size)
        snprintf(name.text, sizeof name.text, "process %d (number %d of %d%s)", who->pid,
                 largest.rank, largest.view.size, who->is_remote ? ", on another node" : "");
    else
        snprintf(name.text, sizeof name.text, "process %d (on another node)", who->pid);
    return name;
}

mfl_actor_name mfl_scene_name(mfl_scene *scene, int actor) {
    if (actor >= scene->home.size)
        return mfl_scene_process_name(scene, actor);
    mfl_actor_name name;
    snprintf(name.text, sizeof name.text, "rank %d", actor);
    return name;
}
