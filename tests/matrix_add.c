#include "device.h"
#include "portcompute_workloads.h"
#include "support/support.h"

#include <string.h>

enum { SUM, A, B };

/* Three matrices in one array, so that a stray write anywhere shows. */
typedef struct example {
    uint64_t rows, columns;
    struct {
        uint64_t offset, stride;
    } at[3];
    uint64_t elements;
} example;

static const example examples[] = {
    {1, 1, {{0, 0}, {1, 0}, {2, 0}}, 4},
    {64, 64, {{0, 0}, {4096, 0}, {8192, 0}}, 12300},              /* whole vectors */
    {33, 35, {{0, 0}, {1200, 0}, {2400, 0}}, 3600},               /* vectors and a rest */
    {7, 4999, {{0, 5000}, {35000, 5004}, {70100, 5008}}, 110000}, /* likewise, in each row */
    {50, 21, {{1, 23}, {1201, 21}, {2403, 30}}, 4000},            /* nothing aligned */
    {3000, 1, {{0, 3}, {1, 3}, {2, 3}}, 9000},                    /* interleaved columns */
    {40, 12, {{12, 36}, {0, 36}, {24, 36}}, 1440},                /* blocks side by side */
    {100, 103, {{0, 104}, {0, 104}, {10400, 0}}, 20700},          /* a += b */
    {100, 103, {{10300, 0}, {0, 0}, {10300, 0}}, 20600},          /* b += a */
    {9, 2051, {{4, 0}, {4, 0}, {4, 0}}, 18470},                   /* a += a */
    {0, 5, {{0, 0}, {0, 0}, {0, 0}}, 8},
    {5, 0, {{0, 0}, {0, 0}, {0, 0}}, 8},
};

/* More than one piece of a host array, with the cut inside a row. */
static const example tall = {2900, 2999, {{0, 3001}, {0, 3001}, {8710000, 0}}, 17410000};

static size_t size_of(pc_real type)
{
    return type == PC_REAL_FLOAT ? sizeof(float) : sizeof(double);
}

static void *make_array(pc_real type, uint64_t elements)
{
    void *array = test_alloc(elements * size_of(type));
    for (uint64_t i = 0; i < elements; i++) {
        double value = (double)(i * 2654435761U % 1000003) / 7 - 50000;
        if (type == PC_REAL_FLOAT)
            ((float *)array)[i] = (float)value;
        else
            ((double *)array)[i] = value;
    }
    return array;
}

static void expect_sum(const void *result, pc_real type, const example *e)
{
    void *expected = make_array(type, e->elements);
    float *floats = expected;
    double *doubles = expected;
    for (uint64_t row = 0; row < e->rows; row++) {
        uint64_t start[3];
        for (int i = 0; i < 3; i++)
            start[i] = e->at[i].offset + row * (e->at[i].stride ? e->at[i].stride : e->columns);
        for (uint64_t i = 0; i < e->columns; i++) {
            if (type == PC_REAL_FLOAT)
                floats[start[SUM] + i] = floats[start[A] + i] + floats[start[B] + i];
            else
                doubles[start[SUM] + i] = doubles[start[A] + i] + doubles[start[B] + i];
        }
    }
    ck_assert_msg(memcmp(result, expected, e->elements * size_of(type)) == 0,
                  "the %d by %d sum is wrong", (int)e->rows, (int)e->columns);
}

static pc_status add_in_buffer(pc_buffer *buffer, pc_real type, const example *e)
{
    pc_matrix m[3];
    for (int i = 0; i < 3; i++)
        m[i] = (pc_matrix){buffer, e->at[i].stride, e->at[i].offset};
    return pc_matrix_add(test_device(), type, e->rows, e->columns, m[SUM], m[A], m[B], nullptr);
}

static pc_status add_in_array(char *array, pc_real type, const example *e)
{
    size_t size = size_of(type);
    return pc_matrix_add_arrays(test_device(), type, e->rows, e->columns,
                                array + e->at[SUM].offset * size, e->at[SUM].stride,
                                array + e->at[A].offset * size, e->at[A].stride,
                                array + e->at[B].offset * size, e->at[B].stride, nullptr);
}

START_TEST(adds_any_shape)
{
    pc_real type = (pc_real)_i;
    SKIP_UNLESS(type == PC_REAL_FLOAT || pc_device_get_info(test_device())->has_doubles,
                "the device has no doubles");
    for (const example *e = examples; e < examples + COUNT(examples); e++) {
        void *array = make_array(type, e->elements);
        pc_buffer *buffer = test_buffer(e->elements * size_of(type), array);
        ASSERT_OK(add_in_buffer(buffer, type, e));
        expect_sum(test_read(buffer), type, e);
        ASSERT_OK(add_in_array(array, type, e));
        expect_sum(array, type, e);
    }
}
END_TEST

START_TEST(adds_host_arrays_in_pieces)
{
    void *array = make_array(PC_REAL_FLOAT, tall.elements);
    ASSERT_OK(add_in_array(array, PC_REAL_FLOAT, &tall));
    expect_sum(array, PC_REAL_FLOAT, &tall);
}
END_TEST

/* Doubles a matrix in place: by vectors, then from an odd offset, which takes single elements. */
START_TEST(adds_past_2_to_the_32)
{
    const uint64_t rows = 65537, columns = 65541, elements = rows * columns + 1;
    const pc_device_info *info = pc_device_get_info(test_device());
    SKIP_UNLESS(info->is_gpu && info->max_buffer_bytes >= elements * sizeof(float),
                "needs a GPU with room for a buffer of 16 GiB");
    const uint64_t probes[] = {1, INT32_MAX, UINT32_MAX, UINT64_C(1) << 32, elements - 2};
    pc_buffer *buffer = test_buffer(elements * sizeof(float), nullptr);
    for (size_t i = 0; i < COUNT(probes); i++)
        ASSERT_OK(pc_buffer_write(buffer, probes[i] * sizeof(float), sizeof(float),
                                  &(float){(float)i + 1}));
    for (uint64_t offset = 0; offset < 2; offset++) {
        pc_matrix m = {buffer, .offset = offset};
        ASSERT_OK(pc_matrix_add(test_device(), PC_REAL_FLOAT, rows, columns, m, m, m, nullptr));
    }
    for (size_t i = 0; i < COUNT(probes); i++) {
        float value;
        ASSERT_OK(pc_buffer_read(buffer, probes[i] * sizeof(float), sizeof value, &value));
        ck_assert_float_eq(value, 4 * ((float)i + 1));
        ASSERT_OK(pc_buffer_zero(buffer, probes[i] * sizeof(float), sizeof value));
        ASSERT_OK(pc_buffer_read(buffer, probes[i] * sizeof(float), sizeof value, &value));
        ck_assert_float_eq(value, 0);
    }
}
END_TEST

START_TEST(refuses_bad_layouts)
{
    static const struct {
        example example;
        const char *message;
    } cases[] = {
        {{4, 4, {{0, 3}, {16, 0}, {32, 0}}, 0}, "the sum has a stride of 3"},
        {{4, 4, {{1, 0}, {0, 0}, {32, 0}}, 0}, "overlaps a"},
        {{4, 4, {{0, 8}, {32, 0}, {7, 8}}, 0}, "overlaps b"},
        {{4, 4, {{0, 8}, {0, 4}, {32, 0}}, 0}, "overlaps a"},
        {{UINT64_C(1) << 62, 4, {{0, 0}, {0, 0}, {0, 0}}, 0}, "does not fit"},
        {{2, 2, {{0, UINT64_MAX}, {8, 0}, {16, 0}}, 0}, "does not fit"},
    };
    float array[48] = {};
    pc_buffer *buffer = test_buffer(sizeof array, nullptr);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const example *e = &cases[i].example;
        ASSERT_FAILS(add_in_buffer(buffer, PC_REAL_FLOAT, e), PC_ERROR_ARGUMENT, cases[i].message);
        ASSERT_FAILS(add_in_array((char *)array, PC_REAL_FLOAT, e), PC_ERROR_ARGUMENT,
                     cases[i].message);
    }
    const example one_too_far = {4, 4, {{0, 0}, {16, 0}, {33, 0}}, 0};
    ASSERT_FAILS(add_in_buffer(buffer, PC_REAL_FLOAT, &one_too_far), PC_ERROR_ARGUMENT, "b, 4 by 4",
                 "48 elements");
    ASSERT_FAILS(add_in_buffer(nullptr, PC_REAL_FLOAT, examples), PC_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(add_in_buffer(buffer, (pc_real)8, examples), PC_ERROR_ARGUMENT, "PC_REAL_FLOAT");
}
END_TEST

START_TEST(refuses_doubles_on_a_device_without)
{
    pc_device *device = test_device();
    pc_buffer *buffer = test_buffer(64, nullptr);
    const pc_device_info *real = device->info;
    pc_device_info lesser = *real;
    lesser.has_doubles = false;
    device->info = &lesser;
    pc_status status = add_in_buffer(buffer, PC_REAL_DOUBLE, examples);
    device->info = real;
    ASSERT_FAILS(status, PC_ERROR_UNSUPPORTED, real->name, "no double precision");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, adds_any_shape, PC_REAL_FLOAT, PC_REAL_DOUBLE + 1);
    tcase_add_test(tests, adds_host_arrays_in_pieces);
    tcase_add_test(tests, adds_past_2_to_the_32);
    tcase_add_test(tests, refuses_bad_layouts);
    tcase_add_test(tests, refuses_doubles_on_a_device_without);
}
