/* The kernels in language/ check the rules of their own language, on the device. */
#include "support/support.h"

static const char cuda_c[] = {
#embed "language/c.cu" suffix(, 0)
};
static const char cuda_cpp[] = {
#embed "language/cpp.cu" suffix(, 0)
};
static const char cuda_objects[] = {
#embed "language/objects.cu" suffix(, 0)
};
static const char cuda_generic[] = {
#embed "language/generic.cu" suffix(, 0)
};
static const char cuda_declarations[] = {
#embed "language/declarations.cu" suffix(, 0)
};
static const char opencl_c[] = {
#embed "language/opencl.cl" suffix(, 0)
};

static const struct {
    const char *source, *kernel;
    bool needs_doubles;
} kernels[] = {
    {cuda_c, "arithmetic", true},
    {cuda_c, "objects", false},
    {cuda_c, "statements", false},
    {cuda_cpp, "references", false},
    {cuda_cpp, "classes", false},
    {cuda_cpp, "nest::templates<float, 16>", true},
    {cuda_cpp, "lambdas", false},
    {cuda_objects, "copies", false},
    {cuda_objects, "choices", false},
    {cuda_objects, "members", false},
    {cuda_objects, "overloaded(int *, int)", false},
    {cuda_generic, "packs<int>", false},
    {cuda_generic, "function_pointers", false},
    {cuda_declarations, "scopes", false},
    {cuda_declarations, "constants", false},
    {cuda_declarations, "lists", false},
    {opencl_c, "vectors", false},
    {opencl_c, "plain_c", false},
};

START_TEST(kernel_passes_its_own_checks)
{
    const char *source = kernels[_i].source, *name = kernels[_i].kernel;
    bool is_opencl_c = source == opencl_c;
    SKIP_UNLESS(!is_opencl_c || test_on_opencl(), "OpenCL C needs the OpenCL backend");
    SKIP_UNLESS(!kernels[_i].needs_doubles || pc_device_get_info(test_device())->has_doubles,
                "the device has no doubles");
    /* On CUDA, what the parser refuses would otherwise still run. */
    char *translated = nullptr;
    ASSERT_OK(pc_emit(&translated, source, name, "opencl", is_opencl_c ? AS_OPENCL_C : nullptr));
    pc_free(translated);

    pc_kernel *kernel = test_compile(source, name, is_opencl_c ? AS_OPENCL_C : nullptr);
    pc_buffer *failed = test_buffer(sizeof(int), nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}, .shared_bytes = is_opencl_c ? 0 : 16),
             PC_ARGS(failed, 1));
    int line = *(int *)test_read(failed);
    ck_assert_msg(!line, "%s fails its check on line %d", name, line);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, kernel_passes_its_own_checks, 0, COUNT(kernels));
}
