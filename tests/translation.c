/*
 * CUDA C means the same on every backend. Each kernel states facts with EXPECT, about values that
 * no compiler can foresee: `one` is 1 and `unit` is 1.0f. On CUDA the untouched source must agree.
 */
#include "support/support.h"

#include <string.h>

static const char *nth_fact(const char *source, int n)
{
    while (n--)
        source = strstr(source + 1, "EXPECT(");
    return test_format("%.*s", (int)strcspn(source, ";"), source);
}

static void run_facts(pc_kernel *kernel, const char *source)
{
    enum { MOST_FACTS = 128 };
    pc_buffer *wrong = test_buffer(MOST_FACTS * sizeof(int), nullptr);
    pc_buffer *data = test_buffer(256 * sizeof(float), nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}, .shared_bytes = 256),
             PC_ARGS(wrong, data, 1, 1.0F));
    const int *verdicts = test_read(wrong);
    ck_assert_msg(verdicts[0] == 1, "the kernel did not reach its end");
    const char *failures = "";
    for (int n = 1; n < MOST_FACTS; n++)
        if (verdicts[n])
            failures = test_format("%s\n%s", failures, nth_fact(source, n));
    ck_assert_msg(!*failures, "untrue:%s", failures);
}

static void check_facts(const char *declarations, const char *body)
{
    const char *source =
        test_format("#define EXPECT(...) wrong[++fact] = !(__VA_ARGS__)\n%s\n"
                    "__global__ void facts(int *wrong, float *data, int one, float unit)"
                    "{ int fact = 0; %s wrong[0] = 1; }",
                    declarations, body);
    const char *facts = strchr(source, '\n');
    run_facts(test_compile(source, "facts", nullptr), facts);
    if (!test_on_opencl())
        run_facts(test_compile_plain(source, "facts", nullptr), facts);
}

/* clang-format off */
START_TEST(integers_convert_as_in_cuda)
{
    check_facts("", SOURCE(
        unsigned char byte = 255 * one; signed char small = -128 * one;
        unsigned short wide = 65535 * one; unsigned word = one; long long big = one;
        EXPECT(byte + one == 256); EXPECT(-byte == -255); EXPECT(~byte == -256);
        EXPECT((unsigned char)(byte + 2) == 1); EXPECT(small - 1 == -129);
        EXPECT(wide * 2 == 131070); EXPECT(-one > word); EXPECT(-big < word);
        EXPECT(word - 2 == 4294967295u); EXPECT(word - 2LL == -1);
        EXPECT(sizeof(long long) == 8 && (big << 62) * 2ULL == 9223372036854775808ULL);
        EXPECT((-2147483647 - 1) * big == -2147483648LL);
        EXPECT(-9223372036854775807LL - 1 < -big); EXPECT(0xffffffff + word == 0);
        EXPECT(- -one == 1 && -(-1) == one && one - -1 == 2);
        EXPECT((one ? byte : small) == 255); EXPECT((one ? -1 : word) > 0);
        EXPECT(((one ? 1 : big) << 40) == 1099511627776LL);
        EXPECT(7 / (2 * one) * unit == 3.0f); EXPECT(7 / (2 * unit) == 3.5f);
        EXPECT(10 - (3 - one) == 8 && 100 / (10 / (2 * one)) == 20);
        byte += 2; small -= 1; wide /= -one;
        EXPECT(byte == 1 && small == 127 && wide == 1);
        bool flag = 256 * one, half = 0.5f * unit, sum = true;
        sum += one;
        EXPECT(flag + half + sum == 3); EXPECT((bool)(big << 32) && !!data == 1);
        sum ^= 2 * one;
        EXPECT(sum == 1); EXPECT(sizeof(one < 2) == 1); EXPECT((unit ? 3 : 4) == 3);
    ));
}
END_TEST

START_TEST(floats_saturate_and_shifts_empty)
{
    check_facts("", SOURCE(
        float huge = 1e20f * unit, nothing = data[0] / data[1];
        EXPECT((int)huge == 2147483647); EXPECT((int)-huge == -2147483647 - 1);
        EXPECT((unsigned)-unit == 0); EXPECT((int)nothing == 0);
        EXPECT((unsigned long long)huge == ~0ULL); EXPECT((int)(-2.9f * unit) == -2);
        EXPECT((long long)nothing == -9223372036854775807LL - 1);
        EXPECT((unsigned char)(300 * unit) == 44 && (short)huge == -1);
        int total = 5; total += huge;
        EXPECT(total == 2147483647);
        total = 5; total *= 1.5f * unit;
        EXPECT(total == 7);
        unsigned mask = 0x80000001u * one; int count = 31 + one;
        EXPECT(mask << count == 0 && mask >> count == 0);
        EXPECT(-8 * one >> (count + 1) == -1); EXPECT((unsigned long long)mask << (count + 32) == 0);
        EXPECT(1ULL << count == 4294967296ULL); EXPECT(mask << (count & 31) == mask);
        mask <<= count;
        EXPECT(mask == 0);
        int cells[2] = {1, 1}, next = one - 1;
        cells[next++] <<= count; cells[next++] += huge;
        EXPECT(cells[0] == 0 && cells[1] == 2147483647 && next == 2);
        bool flags[3] = {true, true, true};
        flags[--next] <<= count;
        EXPECT(next == 1 && !flags[1]);
        volatile int *watched = cells;
        watched[one] >>= count;
        EXPECT(cells[1] == 0);
    ));
}
END_TEST

START_TEST(literals_keep_every_bit)
{
    check_facts("#ifdef __CUDACC_RTC__\n#define INFINITY (1.0f / 0.0f)\n"
                "#define NAN __int_as_float(0x7fc00000)\n#endif\n" SOURCE(
        __constant__ const float edges[] = {INFINITY, -INFINITY, 1e-45f, -0.0f, 0.1};
    ), SOURCE(
        EXPECT(__float_as_uint(0.1f * unit) == 0x3dcccccd);
        EXPECT(__float_as_uint(16777217 * unit) == 0x4b800000);
        EXPECT(__float_as_uint(3.4028235e38f * unit) == 0x7f7fffff);
        EXPECT(__float_as_uint(edges[one - 1]) == 0x7f800000);
        EXPECT(__float_as_uint(edges[one]) == 0xff800000);
        EXPECT(__float_as_uint(edges[one + 1]) == 1);
        EXPECT(__float_as_uint(edges[one + 2]) == 0x80000000);
        EXPECT(__float_as_uint(edges[one + 3]) == 0x3dcccccd);
        data[0] = NAN;
        EXPECT(__float_as_uint(data[one - 1]) == 0x7fc00000);
    ));
}
END_TEST

START_TEST(records_keep_their_layout)
{
    check_facts(SOURCE(
        struct __align__(16) Padded { char tag; float3 at; bool on; };
        struct __attribute__((packed)) Tight { char tag; int value; short rest; };
        struct Spaced { char first; alignas(8) char second; };
        struct __attribute__((packed, aligned(4))) Gappy { char a; alignas(2) short b; char c; int d; };
        struct Nothing {};
        struct Outer { Nothing none; Tight tight; const int fixed; };
        union Either { char letter; int whole; float real; };
        template <class T> __device__ int stride(T *at) { return (char *)(at + 1) - (char *)at; }
    ), SOURCE(
        EXPECT(stride((float3 *)data) == 12); EXPECT(stride((Padded *)data) == 32);
        EXPECT(stride((Tight *)data) == 7); EXPECT(stride((Spaced *)data) == 16);
        EXPECT(stride((Nothing *)data) == 1); EXPECT(stride((Outer *)data) == 12);
        EXPECT(stride((Either *)data) == 4); EXPECT(stride((char3 *)data) == 3);
        unsigned char *bytes = (unsigned char *)data;
        ((Tight *)data)->value = 0x0a0b0c0d * one;
        ((Spaced *)data)[1].second = one;
        EXPECT(bytes[0] == 0 && bytes[1] == 0x0d && bytes[4] == 0x0a && bytes[24] == 1);
        ((Gappy *)data)[3].d = 9 * one;
        EXPECT(stride((Gappy *)data) == 12 && bytes[41] == 9);
        ((Padded *)data)[1].on = 2 * one;
        EXPECT(bytes[48] == 1);
        Spaced spaced = {1, 2};
        EXPECT(spaced.first + spaced.second == 3);
        Either either = {(char)(7 * one)};
        EXPECT(either.letter == 7);
        either.real = unit;
        EXPECT(either.whole == 0x3f800000);
        long2 pair = {one, 2}; long *second = &pair.y;
        EXPECT(*second == 2 && min(pair.x, 5L) == 1);
    ));
}
END_TEST

START_TEST(a_thread_has_packed_structs_of_its_own)
{
    SKIP_UNLESS(!strstr(pc_device_get_info(test_device())->driver, "rusticl"),
                "rusticl miscompiles them, so they are refused");
    check_facts(SOURCE(
        struct __attribute__((packed)) Tight { char tag; int value; short rest; };
        struct Outer { struct {} none; Tight tight; const int fixed; };
        __device__ Tight tightly(int value) { return {1, value, 3}; }
    ), SOURCE(
        Outer outer = {{}, {4, 5 * one}, 6};
        EXPECT(outer.tight.value == 5 && outer.tight.rest == 0 && outer.fixed == 6);
        outer.tight = tightly(0x0a0b0c0d * one);
        EXPECT(outer.tight.value == 0x0a0b0c0d && ((char *)&outer)[5 * one] == 0x0a);
    ));
}
END_TEST

START_TEST(small_structs_are_copied_at_any_address)
{
    check_facts(SOURCE(
        struct Shorts { short part[3]; };
        union Odd { char letters[5]; uchar3 colour; };
        struct Mixed { int id; char tag; uchar3 colour; char name[19]; };
        __device__ int sum(uchar3 c) { c.x += c.y; return c.x * 100 + c.z; }
        __device__ uchar3 choose(const uchar3 *all, int n) {
            if (n > 2) return make_uchar3(n, 0, 9);
            return n ? all[n] : all[2];
        }
        __device__ Mixed mix(uchar3 colour) { return {1, 2, colour, "mixed"}; }
    ), SOURCE(
        __shared__ uchar3 tile[4]; __shared__ Shorts rows[2]; __shared__ Odd odd[2];
        uchar3 own[3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, *far = (uchar3 *)data;
        far[one] = tile[one] = own[one]; tile[3 * one] = own[2 * one]; tile[2] = far[one];
        EXPECT(sum(own[one]) == 906 && own[one].x == 4 && sum(far[one]) == 906);
        EXPECT(sum(tile[one]) == 906 && sum(tile[3 * one]) == 1509 && tile[2].z == 6);
        EXPECT(choose(own, one).x == 4 && choose(own, one - 1).y == 8);
        own[one] = choose(own, 3 * one);
        EXPECT(own[0].z == 3 && sum(own[one]) == 309 && own[2].x == 7);
        own[one] = (own[0].x = 0, one ? tile[3] : own[0]);
        EXPECT(sum(own[one]) == 1509 && sum(own[0]) == 203);
        Mixed mixed = mix(tile[one]);
        EXPECT(mixed.tag == 2 && sum(mixed.colour) == 906 && sum(mix(own[0]).colour) == 203);
        EXPECT(mixed.name[4 * one] == 'd' && mixed.name[18 * one] == 0);
        short lone = one; const Shorts shorts[2] = {{{1, 2, 3}}, {{4, 5, 6}}};
        rows[0] = shorts[one]; rows[one] = shorts[0];
        EXPECT(rows[0].part[2 * one] == 6 && rows[one].part[0] == 1 && (&lone)[one - 1] == 1);
        Odd word = {{'a', 'b', 'c', 'd', 'e'}};
        odd[0] = odd[one] = word;
        EXPECT(odd[0].letters[4 * one] == 'e' && odd[one].letters[one - 1] == 'a');
        int whole = 0x0a0b0c0d * one;
        memcpy(word.letters + one, &whole, sizeof whole);
        EXPECT(word.letters[0] == 'a' && word.letters[one] == 0x0d && word.letters[4] == 0x0a);
        uchar4 pixels[2] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
        __stwb((uchar4 *)data + 8, pixels[one]);
        pixels[one - 1] = __ldcv((uchar4 *)data + 8);
        EXPECT(pixels[0].x == 5 && pixels[0].w == 8);
    ));
}
END_TEST

START_TEST(initialisers_may_start_with_a_byte)
{
    check_facts(SOURCE(
        union Either { char letter; int whole; };
        struct Named { int id; char name[24]; };
        struct __align__(4) Marks { bool on[2]; };
    ), SOURCE(
        char word[4] = "yes"; Either either[2] = {{7}, {8}}, none = {};
        unsigned char rows[2][20] = {{1, 2}, {3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}};
        Named named = {one, "a name that is long"}; Marks blank = {}, marks = {{false, true}};
        EXPECT(word[one] == 'e' && either[one].letter == 8 && none.whole == 0);
        EXPECT(rows[one][0] == 3 && rows[one][14 * one] == 17 && rows[one - 1][19] == 0);
        EXPECT(named.name[2 * one] == 'n' && !blank.on[one] && marks.on[one]);
    ));
}
END_TEST

START_TEST(constant_arrays_may_stand_inside_other_braces)
{
    check_facts(SOURCE(
        struct Row { char tag; float weights[5]; };
        struct Path { int id; int2 points[3]; };
    ), SOURCE(
        int grid[2][5] = {{one}, {1, 2, 3, 4, 5}};
        Row row = {7, {0.5f, 1, 2, 3, 4}}; Path path = {one, {{1, 2}, {3, 4}, {5, 6}}};
        EXPECT(grid[one][0] == 1 && grid[one][4 * one] == 5 && grid[0][one] == 0);
        EXPECT(row.tag == 7 && row.weights[one - 1] == 0.5f && row.weights[4 * one] == 4);
        EXPECT(path.points[one - 1].x == 1 && path.points[2 * one].y == 6);
    ));
}
END_TEST

START_TEST(empty_braces_clear_a_whole_union)
{
    check_facts(SOURCE(
        union Either { char letter; int words[3]; };
        struct Tagged { int tag; Either either; };
        struct Boxed { Either either[2]; };
    ), SOURCE(
        for (int turn = 0; turn < 2; turn++) {
            Tagged tagged = {one, {}};
            struct { int tag; Boxed boxed; } deep = {one, {}};
            data[turn] = tagged.either.words[one] + deep.boxed.either[one - 1].words[2 * one];
            tagged.either.words[one] = deep.boxed.either[one - 1].words[2 * one] = 7;
        }
        EXPECT(data[0] == 0 && data[1] == 0);
    ));
}
END_TEST

/* NVRTC takes no designators, so the untouched source cannot be asked. */
START_TEST(a_union_may_start_with_any_member)
{
    pc_buffer *out = test_buffer(sizeof(int), nullptr);
    test_run(test_compile(SOURCE(
        union Either { int whole; float real; };
        __global__ void k(int *out, float two) { Either either = {.real = two}; *out = either.whole; }
    ), "k", nullptr), PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(out, 2));
    ck_assert_int_eq(*(int *)test_read(out), 0x40000000);
}
END_TEST

START_TEST(memory_is_read_as_any_type)
{
    check_facts(SOURCE(
        struct Halves { short low, high; };
        struct Wrapped { char3 bytes; };
        union Word { int whole; float real; };
        __device__ float overwrite(float *real, int *whole) { *real = 1; *whole = 0; return *real; }
    ), SOURCE(
        EXPECT(overwrite(data, (int *)data + one - 1) == 0);
        data[1] = unit;
        ((Halves *)data)[one].high = 0x4000;
        EXPECT(data[1] == 2);
        __shared__ float tile[8];
        float own[8] = {};
        tile[5] = 1;
        ((float4 *)tile)[one] = ((float4 *)own)[one] = make_float4(1, 2, 3, 4);
        EXPECT(tile[5] == 2 && own[6 + one] == 4);
        const float4 four = {1, 2, 3 * unit, 4};
        Wrapped wrapped = {{1, 2, 3}}, twin;
        Word words[2] = {{one}, {5 * one}};
        memcpy(&twin, &wrapped, 3 * one);
        EXPECT(((const float *)&four)[2 * one] == 3); EXPECT(twin.bytes.z == 3);
        EXPECT(((int *)words)[one] == 5); EXPECT(((short *)((Halves *)data + one))[one] == 0x4000);
        *(float4 *)((char *)data + 16 * one) = four;
        memcpy(&twin, (char *)data + 26 * one, 3);
        EXPECT(data[6] == 3 && twin.bytes.y == 0x40);
    ));
}
END_TEST

START_TEST(bit_fields_work)
{
    check_facts(SOURCE(
        struct Flags { char tag; unsigned low : 3; int mid : 9; bool on : 1;
                       unsigned long long wide : 40; short last; };
        __constant__ const Flags presets[] = {{1, 2, -3, true, 4, 5}, {6, 7}};
        __device__ Flags settable = {1, 5, -200, true, 0xfedcba9876, 9};
        union Mode { unsigned kind : 4; unsigned all; };
        struct Holder { Flags flags; };
        __device__ Flags made(int low) { Flags flags = {}; flags.low = low; return flags; }
    ), SOURCE(
        Flags flags = {9, 5u * one, -2 * one, true, 0x8000000001ULL * one, 77};
        EXPECT(flags.tag == 9 && flags.low == 5 && flags.mid == -2 && flags.on);
        EXPECT(flags.wide == 0x8000000001ULL && flags.last == 77);
        EXPECT(flags.low - 6 < 0); EXPECT((one ? flags.low : 1) - 6 < 0);
        EXPECT((flags.low += 4) == 1);
        EXPECT(flags.mid++ == -2 && ++flags.mid == 0); EXPECT((flags.mid = 256 * one) == -256);
        EXPECT(flags.low == 1 && flags.on && flags.tag == 9);
        Flags *stored = (Flags *)data;
        stored++->mid = 3;
        EXPECT(stored - 1 == (Flags *)data && ((unsigned char *)data)[1] == 3 << 3);
        EXPECT(presets[one - 1].mid == -3 && presets[one].low == 7 && made(14 * one).low == 6);
        EXPECT(settable.mid == -200 && settable.wide == 0xfedcba9876 && settable.last == 9);
        Mode mode = {19u * one}; Holder holder = {flags};
        EXPECT(mode.kind == 3 && ++holder.flags.low == 2);
    ));
}
END_TEST

START_TEST(a_value_is_evaluated_before_its_target)
{
    check_facts(SOURCE(__device__ int2 next(int &count) { return make_int2(++count, 0); }), SOURCE(
        int2 pairs[3] = {}; int plain[3] = {}, count = one - 1;
        pairs[count] = next(count);
        plain[count] = next(count).x;
        EXPECT(pairs[1].x == 1 && plain[2] == 2);
        count <<= next(count).x;
        EXPECT(count == 24);
    ));
}
END_TEST

START_TEST(names_clash_with_nothing)
{
    check_facts(SOURCE(
        struct image2d_t { int local, global, x_, x; };
        __device__ int dot(int kernel) { return kernel + 1; }
        __device__ int dot(float kernel) { return 20; }
        __device__ int get_global_id(int constant) { return constant; }
        __device__ int pc_enter(int pc_given) { return pc_given; }
        namespace a { __device__ int b_c() { return 1; } }
        namespace a_b { __device__ int c() { return 2; } }
    ), SOURCE(
        image2d_t read_only = {1, 2, 3, 4};
        int i = one, i_ = 2, i_2_ = 3, barrier = 4, M_PI_F = 5, pc_here = 6, restrict = 7;
        { int i = 10; { int i = 20; EXPECT(i + i_ + i_2_ == 25); } EXPECT(i == 10); }
        __syncthreads();
        EXPECT(i + barrier + M_PI_F + pc_here + restrict + threadIdx.x == 23);
        EXPECT(dot(one) + dot(unit) + get_global_id(5) + pc_enter(6) == 33);
        EXPECT(read_only.x_ == 3 && read_only.x == 4 && a::b_c() + 2 * a_b::c() == 5);
    ));
}
END_TEST

START_TEST(jumps_pass_declarations)
{
    check_facts("", SOURCE(
        int total = 0;
        for (int turn = 0; turn < 1000 * one; turn++) {
            const int steps[3] = {turn, 1};
            const float2 pair = {unit, 2};
            for (int i = 0; i < 3 * one; i++)
                total += steps[i] + (int)pair.y;
            switch (turn % 3) {
                int late;
            case 0: late = 1; total += late; break;
            case 1: { int scoped = 2; total += scoped; }
            default: if (turn > 5) goto next; else if (turn == 4) total--; else total++;
            }
        next:;
        }
        EXPECT(total == 499500 + 1000 + 6000 + 334 + 666 + 2);
    ));
}
END_TEST

START_TEST(helpers_serve_every_space)
{
    check_facts(SOURCE(
        __constant__ float weights[2] = {7, 8};
        __constant__ const float table[2] = {9, 10};
        __device__ float kept[2] = {11, 12};
        __device__ const float *second(const float *all) { return all + 1; }
        __device__ float both(const float *a, const float *b) { return *second(a) + *second(b); }
        __device__ void aim(float **pointer, float *at) { *pointer = at; }
        __device__ float first_or(const float *maybe, float other) { return maybe ? *maybe : other; }
        __device__ float *scratch() { __shared__ float cells[2]; return cells; }
        __device__ float outside(int i) { return weights[i] + table[i] + kept[i] + scratch()[i]; }
    ), SOURCE(
        __shared__ float tile[2][2];
        extern __shared__ long long pool[];
        float own[2] = {1, 2}, *near, *far;
        tile[1][0] = 3; tile[1][1] = 4; data[1] = 6; scratch()[1] = 100;
        EXPECT(both(own, tile[one]) == 6 && both(data, weights) == 14 && both(table, kept) == 22);
        aim(&near, tile[one]); aim(&far, data);
        EXPECT(near[1] + far[1] == 10); EXPECT(first_or(0, 2) + first_or(near, 0) == 5);
        EXPECT(outside(one) == 130);
        float *rows[2] = {tile[1], (float *)(pool + 1)}, (*whole)[2] = tile;
        rows[one][0] = 5;
        EXPECT(((float *)pool)[2] == 5 && whole[one][1] == 4);
        void *opaque = &near;
        EXPECT(**(float **)opaque == 3);
        size_t address = (size_t)pool + one;
        EXPECT(*(float *)((address + 7) & ~(size_t)7) == 5);
        EXPECT(*(float *)((unsigned long long)own + 4 * one) == 2);
        float **saved = (float **)(data + 8);
        saved[one] = data + 1;
        EXPECT(*saved[1] == 6);
        const char *word = one ? "yes" : "no";
        EXPECT(word[2] == 's');
    ));
}
END_TEST

START_TEST(structs_hold_pointers_into_any_space)
{
    check_facts(SOURCE(
        struct View { float *cells; int stride;
                      __device__ float &at(int row) const { return cells[row * stride]; } };
        struct Pair { View from, to; };
        struct Node { Node *next; int value; };
        __device__ View every_other(View view) { view.stride *= 2; return view; }
        __device__ void copy(const Pair &pair, int row) { pair.to.at(row) = pair.from.at(row); }
        __device__ int sum(const Node *node)
        {
            int total = 0;
            for (; node; node = node->next)
                total += node->value;
            return total;
        }
    ), SOURCE(
        __shared__ float tile[4];
        float own[4] = {1, 2, 3, 4};
        View mine = {own, one}, ours = {tile, 1}, all = {data, 3};
        Pair in = {every_other(mine), ours}, out = {ours, every_other(all)};
        copy(in, 1); copy(out, 1);
        EXPECT(tile[1] == 3 && data[6] == 3);
        View twin;
        memcpy(&twin, &ours, sizeof twin);
        EXPECT(twin.at(one) == 3);
        Node last = {nullptr, 5}, first = {&last, one};
        EXPECT(sum(&first) == 6);
    ));
}
END_TEST

START_TEST(one_pointer_serves_two_spaces_in_turn)
{
    check_facts("", SOURCE(
        __shared__ float tile[4];
        float *at = data;
        for (int i = 0; i < 4 * one; i++)
            *at++ = i;
        at = tile;
        if (one)
            at = tile + 1;
        *at = data[3];
        EXPECT(tile[1] == 3);
        float own[4] = {10, 20, 30, 40}, seen = 0;
        at = own;
    again:
        switch (one + (int)seen) {
        case 1: at = own + 1; break;
        case 0: return;
        default: (void)(one && (at = at + 2));
        }
        if ((seen += *at) < 30)
            goto again;
        EXPECT(seen == 60);
    ));
}
END_TEST

START_TEST(constants_mix_with_global_memory)
{
    check_facts(SOURCE(__constant__ float weights[2] = {7, 8};), SOURCE(
        const float *either = one ? weights : data;
        EXPECT(either[1] == 8);
    ));
}
END_TEST

START_TEST(pointers_live_anywhere)
{
    check_facts(SOURCE(
        union Handle { float *real; int *whole; };
        __device__ int keep(int value) { __shared__ int kept; return kept = value; }
        __device__ int last(const int (&all)[3]) { return all[2]; }
        __device__ int three[3] = {1, 2, 3};
    ), SOURCE(
        __shared__ float tile[2], *chosen;
        chosen = tile + one;
        *chosen = 2;
        Handle handle = {chosen};
        EXPECT(*handle.whole == 0x40000000);
        size_t gap = (size_t)chosen - (size_t)tile;
        data[1] = 5;
        EXPECT(*(float *)((one ? (size_t)data : (size_t)(data + 1)) + gap) == 5);
        EXPECT(keep(one) + last(three) == 4);
    ));
}
END_TEST

START_TEST(awkward_parameters_arrive)
{
    pc_kernel *kernel = test_compile(SOURCE(
        struct Options { bool on; float3 scale; char tag; };
        __global__ void k(int *out, bool flag, const Options options, int **table, char small,
                          unsigned long long big, int array[])
        {
            table[0] = array;
            out[0] = flag + 2 * options.on + (int)options.scale.z + options.tag + small + (big >> 40);
            out[1] = *table[0];
        }), "k", nullptr);
    struct { bool on; float scale[3]; char tag; } options = {true, {0, 0, 10}, 100};
    pc_buffer *out = test_buffer(2 * sizeof(int), nullptr), *table = test_buffer(8, nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}),
             PC_ARGS(out, true, PC_BYTES(options), table, -3, 1000ULL << 40,
                     test_buffer(sizeof(int), &(int){42})));
    const int *results = test_read(out);
    ck_assert_int_eq(results[0], 1110);
    ck_assert_int_eq(results[1], 42);
}
END_TEST

START_TEST(a_split_struct_takes_a_buffer_for_each_pointer)
{
    test_set_mode(_i);
    pc_kernel *kernel = test_compile(SOURCE(
        struct Column { const int *const __restrict__ cells; bool negated; };
        struct Table { int rows; Column columns[2]; int **spare; };
        __device__ int cell(const Column &column, int row)
        {
            return column.negated ? -column.cells[row] : column.cells[row];
        }
        __global__ void k(const Table table, int *sums)
        {
            for (int row = 0; row < table.rows; row++)
                sums[threadIdx.x] += cell(table.columns[threadIdx.x], row) + !table.spare;
        }), "k", PC_KERNEL_OPTIONS(.split_structs = true));
    const pc_kernel_info *info = pc_kernel_get_info(kernel);
    ck_assert(info->loops_pause && info->parameter_count == 5);
    ck_assert_str_eq(info->parameters[2].name, "table.columns[1].cells");
    struct { int rows; struct { uint64_t cells; bool negated; } columns[2]; uint64_t spare; }
        table = {3, {{0xbad, false}, {0xbad, true}}, 0xbad};
    pc_buffer *sums = test_buffer(2 * sizeof(int), nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {2}),
             PC_ARGS(PC_BYTES(table), test_buffer(12, (int[]){1, 2, 3}),
                     test_buffer(12, (int[]){10, 20, 30}), nullptr, sums));
    test_assert_same_bytes(sums, test_buffer(2 * sizeof(int), (int[]){9, -57}));
}
END_TEST

START_TEST(more_constants_than_opencl_guarantees)
{
    const char *declarations = "", *sum = "0";
    for (int i = 1; i <= 12; i++) {
        declarations = test_format("%s __constant__ int c%d[2] = {0, %d};", declarations, i, i);
        sum = test_format("%s + c%d[one]", sum, i);
    }
    check_facts(declarations, test_format("EXPECT(%s == 78);", sum));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, integers_convert_as_in_cuda);
    tcase_add_test(tests, floats_saturate_and_shifts_empty);
    tcase_add_test(tests, literals_keep_every_bit);
    tcase_add_test(tests, records_keep_their_layout);
    tcase_add_test(tests, a_thread_has_packed_structs_of_its_own);
    tcase_add_test(tests, small_structs_are_copied_at_any_address);
    tcase_add_test(tests, initialisers_may_start_with_a_byte);
    tcase_add_test(tests, constant_arrays_may_stand_inside_other_braces);
    tcase_add_test(tests, empty_braces_clear_a_whole_union);
    tcase_add_test(tests, a_union_may_start_with_any_member);
    tcase_add_test(tests, memory_is_read_as_any_type);
    tcase_add_test(tests, bit_fields_work);
    tcase_add_test(tests, a_value_is_evaluated_before_its_target);
    tcase_add_test(tests, names_clash_with_nothing);
    tcase_add_test(tests, jumps_pass_declarations);
    tcase_add_test(tests, helpers_serve_every_space);
    tcase_add_test(tests, structs_hold_pointers_into_any_space);
    tcase_add_test(tests, one_pointer_serves_two_spaces_in_turn);
    tcase_add_test(tests, constants_mix_with_global_memory);
    tcase_add_test(tests, pointers_live_anywhere);
    tcase_add_test(tests, awkward_parameters_arrive);
    tcase_add_loop_test(tests, a_split_struct_takes_a_buffer_for_each_pointer, 0, TEST_MODES);
    tcase_add_test(tests, more_constants_than_opencl_guarantees);
}
