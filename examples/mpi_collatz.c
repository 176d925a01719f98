/*
 * Spreads a kernel of your own over MPI ranks. Every rank launches the same grid, but runs only its
 * share of the blocks; blockIdx and gridDim still answer for the whole.
 *
 *     mpicc -std=c23 mpi_collatz.c -lportcompute -o mpi_collatz && mpirun -n 4 ./mpi_collatz
 */
#include <mpi.h>
#include <portcompute_workloads.h>
#include <stdio.h>

enum { LIMIT = 1000000, THREADS = 256, BLOCKS = (LIMIT + THREADS - 1) / THREADS };

static const char source[] =
    "__global__ void longest_chain(unsigned *longest, unsigned limit) {\n"
    "    unsigned start = blockIdx.x * blockDim.x + threadIdx.x + 1, steps = 0;\n"
    "    if (start > limit) return;\n"
    "    for (unsigned long long n = start; n != 1; steps++)\n"
    "        n = n % 2 ? 3 * n + 1 : n / 2;\n"
    "    atomicMax(longest, steps);\n"
    "}\n";

static int rank_on_host(void)
{
    MPI_Comm host;
    int rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &rank);
    MPI_Comm_free(&host);
    return rank;
}

static void check(pc_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", pc_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    uint64_t first = (uint64_t)BLOCKS * (unsigned)rank / (unsigned)ranks;
    uint64_t end = (uint64_t)BLOCKS * ((unsigned)rank + 1) / (unsigned)ranks;

    /* A team of one device, which gives each rank on a host a different GPU. */
    pc_team *team;
    check(pc_team_open(&team, PC_TEAM_OPTIONS(.rank_on_host = (unsigned)rank_on_host())));
    pc_device *device = pc_team_get_device(team, 0);

    pc_kernel *kernel;
    pc_buffer *buffer;
    unsigned mine, longest;
    check(pc_kernel_compile(&kernel, device, source, "longest_chain", nullptr));
    check(pc_buffer_create(&buffer, device, sizeof mine, nullptr));
    if (first < end)
        check(pc_run(kernel,
                     PC_LAUNCH(.grid = {BLOCKS}, .block = {THREADS}, .first_block = first,
                               .block_count = end - first),
                     PC_ARGS(buffer, LIMIT)));
    check(pc_buffer_read(buffer, 0, sizeof mine, &mine));

    MPI_Reduce(&mine, &longest, 1, MPI_UNSIGNED, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("The longest Collatz chain from up to %d takes %u steps.\n", LIMIT, longest);
    pc_buffer_destroy(buffer);
    pc_kernel_destroy(kernel);
    pc_team_close(team);
    MPI_Finalize();
    return 0;
}
