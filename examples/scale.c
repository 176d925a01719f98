/* cc -std=c23 scale.c -lportcompute */
#include <portcompute.h>
#include <stdio.h>

static const char source[] = "__global__ void scale(float *x, float by, int n) {"
                             "    int i = blockIdx.x * blockDim.x + threadIdx.x;"
                             "    if (i < n) x[i] *= by;"
                             "}";

int main(void)
{
    float data[] = {1, 2, 3, 4};
    int n = sizeof data / sizeof *data;
    pc_device *device = nullptr;
    pc_kernel *scale = nullptr;
    pc_buffer *x = nullptr;

    bool failed =
        pc_device_open(&device, nullptr) ||
        pc_kernel_compile(&scale, device, source, "scale", nullptr) ||
        pc_buffer_create(&x, device, sizeof data, data) ||
        pc_run(scale, PC_LAUNCH(.grid = {(n + 255) / 256}, .block = {256}), PC_ARGS(x, 2.0f, n)) ||
        pc_buffer_read(x, 0, sizeof data, data);
    if (failed)
        fprintf(stderr, "%s\n", pc_last_error());
    else
        printf("%g %g %g %g\n", data[0], data[1], data[2], data[3]);

    pc_buffer_destroy(x);
    pc_kernel_destroy(scale);
    pc_device_close(device);
    return failed;
}
