#include "transport/mpi/load.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/setting.h"
#include "transport/mpi/plugin.h"

typedef struct flavour {
    const char *abi, *title;
    const char *runtime, *headers; /* Debian's packages */
} flavour;

static const flavour openmpi = {"openmpi", "Open MPI", "openmpi-bin", "libopenmpi-dev"};
static const flavour mpich = {"mpich", "MPICH", "mpich", "libmpich-dev"};

static const flavour *flavour_named(const char *abi) {
    return strcmp(abi, openmpi.abi) == 0 ? &openmpi : strcmp(abi, mpich.abi) == 0 ? &mpich : NULL;
}

/* ---- The launcher ---- */

/* 0 if it is not set. */
static long number_in(const char *variable) {
    const char *text = mfl_setting_text(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Whether `meshfold launch` or torchrun stands between that launcher and this process. RANK and
 * WORLD_SIZE alone may be a script's copies of the launcher's own. */
static bool has_inner_launcher(void) {
    if (mfl_setting_text("MESHFOLD_RANK"))
        return true;
    const long size = number_in("WORLD_SIZE");
    const bool is_copy = size == number_in("OMPI_COMM_WORLD_SIZE") ||
                         size == number_in("PMI_SIZE") || size == number_in("SLURM_NTASKS");
    return mfl_setting_text("RANK") && (number_in("LOCAL_WORLD_SIZE") || !is_copy);
}

/* Innermost first: srun may have started mpirun's daemons. */
bool mfl_mpi_spans_nodes(void) {
    if (has_inner_launcher())
        return false;
    if (number_in("OMPI_COMM_WORLD_LOCAL_SIZE"))
        return number_in("OMPI_COMM_WORLD_LOCAL_SIZE") < number_in("OMPI_COMM_WORLD_SIZE");
    if (number_in("PMI_SIZE") > 1 && number_in("MPIR_CVAR_NUM_CLIQUES") > 1)
        return true;
    if (number_in("MPI_LOCALNRANKS"))
        return number_in("MPI_LOCALNRANKS") < number_in("PMI_SIZE");
    return number_in("SLURM_STEP_NUM_NODES") > 1;
}

/* The MPI that the program is linked with, if any. A plug-in's calls would reach that one. */
static const flavour *flavour_of_program(void) {
    if (!dlsym(RTLD_DEFAULT, "MPI_Init"))
        return NULL;
    return dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") ? &openmpi : &mpich;
}

static const flavour *flavour_of_launcher(void) {
    if (mfl_setting_text("OMPI_COMM_WORLD_SIZE"))
        return &openmpi;
    if (mfl_setting_text("PMI_RANK"))
        return &mpich;
    return mfl_setting_text("PMIX_RANK") ? &openmpi : NULL;
}

static mfl_status choose(const flavour **out) {
    const char *asked = mfl_setting_text("MESHFOLD_MPI");
    const flavour *linked = flavour_of_program();
    *out = asked ? flavour_named(asked) : linked ? linked : flavour_of_launcher();
    if (asked && !*out)
        return mfl_fail(MFL_INVALID, "MESHFOLD_MPI is \"%s\"; need openmpi or mpich", asked);
    if (linked && *out != linked)
        return mfl_fail(MFL_INVALID, "MESHFOLD_MPI is %s, but the program is linked with %s", asked,
                        linked->title);
    if (!*out)
        return mfl_fail(MFL_UNSUPPORTED,
                        "the ranks are on several nodes, but were started without MPI: use mpirun, "
                        "or srun with --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH");
    return MFL_OK;
}

/* ---- The plug-in ---- */

/* Plug-ins lie beside this library's own file, not beside a link to it. */
static void locate(const flavour *mpi, char path[static PATH_MAX]) {
    Dl_info library;
    if (!dladdr(&openmpi, &library) || !realpath(library.dli_fname, path))
        snprintf(path, PATH_MAX, "/");
    char *name = strrchr(path, '/') + 1;
    snprintf(name, PATH_MAX - (name - path), "libmeshfold-%s.so", mpi->abi);
}

/* It is never unloaded, since MPI can be initialised only once. */
static mfl_status load(const flavour *mpi, const mfl_mpi_plugin **out) {
    char path[PATH_MAX];
    locate(mpi, path);
    if (access(path, F_OK) != 0)
        return mfl_fail(MFL_UNSUPPORTED,
                        "this mesh needs Meshfold's plug-in for %s, but there is no %s: install %s "
                        "with its headers (on Debian, %s) and build Meshfold again",
                        mpi->title, path, mpi->title, mpi->headers);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return mfl_fail(MFL_UNSUPPORTED,
                        "this mesh needs %s, which did not load (%s): install it (on Debian, %s) "
                        "or add its folder to LD_LIBRARY_PATH",
                        mpi->title, dlerror(), mpi->runtime);
    *out = dlsym(library, "mfl_mpi_plugin_table");
    if (!*out || (*out)->version != MFL_MPI_PLUGIN_VERSION)
        return mfl_fail(MFL_UNSUPPORTED, "%s is not a plug-in of Meshfold %s: install both again",
                        path, mfl_version());
    return MFL_OK;
}

mfl_status mfl_mpi_world(mfl_network *out) {
    const flavour *mpi;
    const mfl_mpi_plugin *plugin;
    MFL_TRY(choose(&mpi));
    MFL_TRY(load(mpi, &plugin));
    *out = plugin->network;
    out->open = plugin->open_world;
    return MFL_OK;
}

mfl_status mfl_mpi_communicator(const char *abi, uintptr_t communicator, mfl_network *out) {
    const flavour *mpi = abi ? flavour_named(abi) : NULL;
    if (!mpi)
        return mfl_fail(MFL_INVALID, "abi is %s; need openmpi or mpich", abi ? abi : "NULL");
    const mfl_mpi_plugin *plugin;
    MFL_TRY(load(mpi, &plugin));
    *out = plugin->network;
    out->context = (void *)communicator; /* NOLINT(performance-no-int-to-ptr) */
    return MFL_OK;
}
