#include "job/scene.h"

#include <stdio.h>
#include <sys/stat.h>

/* The one rank that a process has in a mesh, or MFL_NO_ACTOR. */
static int only_rank_of(const mfl_board_view *view, uint64_t process) {
    int found = MFL_NO_ACTOR;
    int count = 0;
    for (int rank = 0; process && rank < view->size; rank++) {
        if (atomic_load(&view->board->presence[rank]) != MFL_AWAITED &&
            view->board->seats[rank].profile.process == process) {
            found = rank;
            count++;
        }
    }
    return count == 1 ? found : MFL_NO_ACTOR;
}

void mfl_scene_open(mfl_scene *scene, mfl_board_view home) {
    *scene = (mfl_scene){.home = home, .actor_count = home.size};
    for (int rank = 0; rank < home.size; rank++) {
        if (atomic_load(&home.board->presence[rank]) == MFL_AWAITED)
            continue;
        const mfl_profile *profile = &home.board->seats[rank].profile;
        scene->actors[rank].pid = profile->pid;
        if (only_rank_of(&home, profile->process) == rank)
            scene->actors[rank].process = profile->process;
    }
}

void mfl_scene_open_job(mfl_scene *scene, const mfl_job *job) {
    struct stat file = {0};
    (void)fstat(job->board_descriptor, &file);
    mfl_scene_open(scene, (mfl_board_view){job->board, job->size, file.st_ino});
}

void mfl_scene_close(mfl_scene *scene) {
    mfl_board_views_free(&scene->others);
}

bool mfl_scene_next_role(mfl_scene *scene, int actor, mfl_role *role) {
    if (role->next == 0 && actor < scene->home.size) {
        *role = (mfl_role){1, scene->home, actor, true};
        return true;
    }
    struct mfl_actor *who = &scene->actors[actor];
    if (who->process && !who->explored)
        (void)mfl_board_views_add(&scene->others,
                                  who->pid); /* with fewer meshes it explains less */
    who->explored = true;
    for (size_t next = mfl_max(role->next, 1); next <= scene->others.count; next++) {
        const mfl_board_view *view = &scene->others.list[next - 1];
        const int rank = only_rank_of(view, who->process);
        if (view->inode != scene->home.inode && rank != MFL_NO_ACTOR) {
            *role = (mfl_role){next + 1, *view, rank, false};
            return true;
        }
    }
    return false;
}

static int actor_at(mfl_scene *scene, const mfl_board_view *view, int rank) {
    const mfl_profile *profile = &view->board->seats[rank].profile;
    if (only_rank_of(view, profile->process) != rank)
        return MFL_NO_ACTOR;
    for (int actor = 0; actor < scene->actor_count; actor++)
        if (scene->actors[actor].process == profile->process)
            return actor;
    if (scene->actor_count == MFL_MAX_ACTORS)
        return MFL_NO_ACTOR;
    scene->actors[scene->actor_count] = (struct mfl_actor){profile->process, profile->pid, false};
    return scene->actor_count++;
}

void mfl_scene_add_cast(mfl_scene *scene, const mfl_board_view *view) {
    for (int rank = 0; rank < view->size; rank++)
        (void)actor_at(scene, view, rank);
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
    const size_t used = strlen(notice->doing);
    if (!role->at_home)
        snprintf(notice->doing + used, sizeof notice->doing - used, " in another mesh");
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
    snprintf(name.text, sizeof name.text, "process %d (number %d of %d)", scene->actors[actor].pid,
             largest.rank, largest.view.size);
    return name;
}

mfl_actor_name mfl_scene_name(mfl_scene *scene, int actor) {
    if (actor >= scene->home.size)
        return mfl_scene_process_name(scene, actor);
    mfl_actor_name name;
    snprintf(name.text, sizeof name.text, "rank %d", actor);
    return name;
}
