/* Copies between ordinary host memory and the device, beside cudaMemcpy or else the raw driver. */
#include "backends/transfer.h"
#include "buffer.h"
#include "support.h"

enum { MOST_BYTES = 1 << 30, MOST_ROUNDS = 41, HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2 };

static struct runtime {
    int (*find_device)(int *device, const char *pci_address);
    int (*set_device)(int device);
    int (*allocate)(void **memory, size_t bytes);
    int (*copy)(void *to, const void *from, size_t bytes, int direction);
    int (*wait)(void *stream);
    void *memory;
} cuda;

static bool load_runtime(const pc_device_info *info, size_t bytes)
{
    static const struct library_symbol symbols[] = {
        {"cudaDeviceGetByPCIBusId", offsetof(struct runtime, find_device)},
        {"cudaSetDevice", offsetof(struct runtime, set_device)},
        {"cudaMalloc", offsetof(struct runtime, allocate)},
        {"cudaMemcpy", offsetof(struct runtime, copy)},
        {"cudaStreamSynchronize", offsetof(struct runtime, wait)},
    };
    int device;
    return info->pci_address && load_cuda_library("cudart", symbols, COUNT_OF(symbols), &cuda) &&
           !cuda.find_device(&device, info->pci_address) && !cuda.set_device(device) &&
           !cuda.allocate(&cuda.memory, bytes);
}

typedef void copier(pc_buffer *buffer, const struct transfer *what);

static void copy_by_library(pc_buffer *buffer, const struct transfer *what)
{
    require(!(what->kind == TRANSFER_WRITE ? pc_buffer_write(buffer, 0, what->bytes, what->host)
                                           : pc_buffer_read(buffer, 0, what->bytes, what->host)));
}

static void copy_by_driver(pc_buffer *buffer, const struct transfer *what)
{
    struct transfer_context *context = (struct transfer_context *)buffer->device->context;
    require(!context->driver->run(&context->base, what));
}

/* cudaMemcpy may return from an upload before it has arrived. The library never does. */
static void copy_by_cuda(pc_buffer *, const struct transfer *what)
{
    bool failed =
        what->kind == TRANSFER_WRITE
            ? cuda.copy(cuda.memory, what->host, what->bytes, HOST_TO_DEVICE) || cuda.wait(nullptr)
            : cuda.copy(what->host, cuda.memory, what->bytes, DEVICE_TO_HOST);
    require(!failed || cli_fail("cudaMemcpy failed"));
}

struct round_trip {
    double up_ms, down_ms;
};

/* Up and down take turns, as in a job. */
static struct round_trip time_copies(copier *copy, pc_buffer *buffer, char *host, uint64_t bytes)
{
    const size_t rounds = bytes > 64 << 20 ? 3 : MOST_ROUNDS;
    double ms[2][MOST_ROUNDS];
    for (size_t turn = 0; turn < 2 * rounds; turn++) {
        const struct transfer what = {turn % 2 ? TRANSFER_READ : TRANSFER_WRITE,
                                      buffer->allocation.memory, 0, bytes, host};
        const double started = now_ms();
        copy(buffer, &what);
        ms[turn % 2][turn / 2] = now_ms() - started;
    }
    return (struct round_trip){median(ms[0], rounds), median(ms[1], rounds)};
}

static void compare(copier *baseline, pc_buffer *buffer, char *host, uint64_t bytes)
{
    const struct round_trip own = time_copies(copy_by_library, buffer, host, bytes);
    const struct round_trip other = time_copies(baseline, buffer, host, bytes);
    const double up = other.up_ms / own.up_ms, down = other.down_ms / own.down_ms;
    const char *note = baseline == copy_by_cuda ? "" : "against the raw driver";
    const struct label name = label("%.0f bytes", (double)bytes);
    add_row("Copies", name.text,
            FIGURES({"up us", own.up_ms * 1e3}, {"speed-up up", up}, {"down us", own.down_ms * 1e3},
                    {"speed-up down", down}),
            note);
    if (bytes == MOST_BYTES) {
        set_figure(TARGET_UPLOAD, up, note);
        set_figure(TARGET_DOWNLOAD, down, note);
    } else {
        offer_figure(TARGET_SMALL_COPIES, fmin(up, down),
                     label("%s%s%s", name.text, *note ? ", " : "", note).text);
    }
}

int main(void)
{
    static const uint64_t sizes[] = {64,      65536,    300000,    1100000,
                                     3000000, 12000000, 100000000, MOST_BYTES};
    pc_device *device = open_device();
    const uint64_t bytes =
        device->info->max_buffer_bytes < MOST_BYTES ? device->info->max_buffer_bytes : MOST_BYTES;
    char *host = memset(allocate(bytes, 1), 1, bytes);
    pc_buffer *buffer;
    require(!pc_buffer_create(&buffer, device, bytes, host));
    const bool has_cuda = load_runtime(device->info, bytes);
    if (!has_cuda)
        add_remark("cudaMemcpy is absent or cannot use this device: the raw driver stands in.");
    for (size_t i = 0; i < COUNT_OF(sizes) && sizes[i] <= bytes; i++)
        compare(has_cuda ? copy_by_cuda : copy_by_driver, buffer, host, sizes[i]);
    pc_buffer_destroy(buffer);
    pc_device_close(device);
    free(host);
    return EXIT_SUCCESS;
}
