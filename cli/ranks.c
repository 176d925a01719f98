#include "ranks.h"

#include <stdlib.h>

static unsigned read_variable(const char *name)
{
    const char *text = getenv(name);
    return text ? (unsigned)strtoul(text, nullptr, 10) : 0;
}

static bool has_other_ranks(void)
{
    return read_variable("OMPI_COMM_WORLD_SIZE") > 1;
}

#ifdef HAVE_OPEN_MPI

#include <dlfcn.h>
#include <mpi.h>
#include <string.h>

static struct {
    typeof(MPI_Init_thread) *start;
    typeof(MPI_Allreduce) *reduce;
    typeof(MPI_Finalize) *finish;
    /* In Open MPI, a predefined handle is the address of an exported object. */
    MPI_Comm world;
    MPI_Datatype uint64;
    MPI_Op sum;
} mpi;

static bool find(void *pointer, void *library, const char *name)
{
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address != nullptr;
}

static bool load_mpi(void)
{
    /* Its plug-ins look for its symbols in the global scope. */
    void *library = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
    return (library && find(&mpi.start, library, "MPI_Init_thread") &&
            find(&mpi.reduce, library, "MPI_Allreduce") &&
            find(&mpi.finish, library, "MPI_Finalize") &&
            find(&mpi.world, library, "ompi_mpi_comm_world") &&
            find(&mpi.uint64, library, "ompi_mpi_uint64_t") &&
            find(&mpi.sum, library, "ompi_mpi_op_sum")) ||
           cli_fail("cannot load Open MPI: %s", dlerror());
}

static bool add_over_ranks(uint64_t *values, size_t count, void *)
{
    return mpi.reduce(MPI_IN_PLACE, values, (int)count, mpi.uint64, mpi.sum, mpi.world) ==
           MPI_SUCCESS;
}

bool cli_join_ranks(pc_team_options *options)
{
    if (!has_other_ranks())
        return true;
    int provided;
    if (!load_mpi())
        return false;
    if (mpi.start(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
        return cli_fail("cannot start MPI");
    options->rank = read_variable("OMPI_COMM_WORLD_RANK");
    options->rank_count = read_variable("OMPI_COMM_WORLD_SIZE");
    options->rank_on_host = read_variable("OMPI_COMM_WORLD_LOCAL_RANK");
    options->add_over_ranks = add_over_ranks;
    return true;
}

void cli_leave_ranks(void)
{
    if (has_other_ranks())
        mpi.finish();
}

#else

bool cli_join_ranks(pc_team_options *)
{
    return !has_other_ranks() ||
           cli_fail("this build cannot share a job among ranks: configure it with --with-mpi");
}

void cli_leave_ranks(void)
{
}

#endif
