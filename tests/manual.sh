#!/bin/sh
# make installcheck: every block of C or C++ in the README and the manual builds against the
# installed files and runs, and so does every portcompute command in their shell blocks.
: "${LIBDIR:?}" "${INCLUDEDIR:?}" "${CC:=cc}"
top=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tests/support/shell.sh
. "$top/tests/support/shell.sh"

export LD_LIBRARY_PATH="$LIBDIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

# The tests run in order. This one writes the Nth block of a language in PAGE.md to ../PAGE-N.c, .c++
# or .sh, and the others take those away as they use them.
test_extract_the_blocks() {
    awk '/^```/ {
            page = FILENAME; sub(/.*\//, "", page); sub(/\.md$/, "", page)
            language = substr($0, 4)
            file = language ? "../" page "-" ++count[page, language] "." language : ""
            next
        }
        file { print >file }' "$top"/README.md "$top"/docs/*.md
    [ -s ../README-1.c ]
}

build_and_run() {
    $CC -std=c23 -Wall -Werror -o program "$1" -I"$INCLUDEDIR" -L"$LIBDIR" -lportcompute -lm
    ./program >output 2>errors || fail "$1 failed: $(cat errors)"
    assert_equal "$(cat errors)" ""
}

test_whole_programs() {
    programs=$(grep -l '^int main' ../*.c)
    for program in $programs; do
        mv "$program" .
        build_and_run "${program#../}"
    done
}

# run_fragment BLOCK BEFORE CONDITION: runs it after the statements BEFORE, with `device` open.
run_fragment() {
    mv "../$1" .
    cat >frame.c <<END
#include <assert.h>
#include <portcompute_workloads.h>
#include <stdio.h>
#include <string.h>
int main(void) {
    pc_device *device;
    assert(!pc_device_open(&device, NULL));
    $2
#include "$1"
    assert($3);
}
END
    build_and_run frame.c
}

test_checkpoints() {
    run_fragment checkpoints-1.c '
        int n = 7, blocks = 1, result = 0;
        pc_kernel *kernel;
        pc_buffer *input, *output;
        assert(!pc_kernel_compile(&kernel, device,
            "__global__ void k(int *out, int *in, int n) { if (!threadIdx.x) *out = *in * n; }", "k", NULL));
        assert(!pc_buffer_create(&input, device, 4, &n) && !pc_buffer_create(&output, device, 4, NULL));
        #define write_results(buffer) !pc_buffer_read(buffer, 0, 4, &result)' 'result == 49'
}

test_crossings() {
    run_fragment crossings-1.c '' '!status && !memcmp(crosses, "\0\1\1", 3)'
}

test_matrix_add() {
    run_fragment matrix-add-1.c '
        enum { rows = 2, columns = 1 };
        float xs[] = {1, 2}, ys[1025] = {10, [1024] = 20};
        double sum[2], a[] = {1, 2}, b[] = {3, 4};
        pc_buffer *x_buffer, *y_buffer;
        assert(!pc_buffer_create(&x_buffer, device, sizeof xs, xs));
        assert(!pc_buffer_create(&y_buffer, device, sizeof ys, ys));' \
        '!status && sum[1] == 6 && !pc_buffer_read(x_buffer, 0, sizeof xs, xs) && xs[1] == 22'
}

test_pi() {
    run_fragment pi-1.c '' '!strcmp(digits, "999999837")'
}

test_teams() {
    run_fragment teams-1.c 'char digits[PC_PI_DIGITS + 1]; int position = 762;' \
        '!strcmp(digits, "999999837")'
}

test_translation() {
    run_fragment translation-1.c '
        struct { int nodes; const int *starts, *edges; } graph = {1};
        int values[] = {20, 300}, sum = 0;
        pc_launch *launch = PC_LAUNCH(.grid = {1}, .block = {1});
        pc_kernel *walk;
        pc_buffer *starts, *edges, *out;
        assert(!pc_kernel_compile(&walk, device,
            "struct Graph { int nodes; const int *starts, *edges; };"
            "__global__ void walk(Graph g, int *out) { *out = g.nodes + *g.starts + *g.edges; }",
            "walk", PC_KERNEL_OPTIONS(.split_structs = true)));
        assert(!pc_buffer_create(&starts, device, 4, values));
        assert(!pc_buffer_create(&edges, device, 4, values + 1));
        assert(!pc_buffer_create(&out, device, 4, NULL));' \
        '!pc_buffer_read(out, 0, 4, &sum) && sum == 321'
}

test_existing_programs() {
    mv ../existing-programs-1.c++ ../existing-programs-2.c++ .
    need_nvcc
    cat >frame.cu <<'END'
#include <portcompute.h>
int main() {
    const char *source = "__global__ void stir(int *x, int n, int turns) { *x = n * turns; }";
    int *x, blocks = 1, n = 6, turns = 7;
    cudaStream_t stream;
    pc_device *device;
    pc_kernel *kernel;
    pc_buffer *buffer;
    if (cudaMalloc(&x, sizeof *x) || cudaStreamCreate(&stream))
        return 1;
#include "existing-programs-1.c++"
#include "existing-programs-2.c++"
    return cudaMemcpy(&n, x, sizeof n, cudaMemcpyDeviceToHost) || n != 42;
}
END
    nvcc -std=c++20 -o program frame.cu -I"$INCLUDEDIR" -L"$LIBDIR" -lportcompute
    portcompute devices | grep -q '^cuda 0' || skip "built, but there is no CUDA device"
    ./program
}

test_no_code_is_left_out() {
    assert_equal "$(find .. -maxdepth 1 -name '*.c*')" ""
}

# The long jobs need only reach a time limit. After "$ ", the next line is the command's output.
test_commands() {
    PATH=$(dirname "$PORTCOMPUTE"):$PATH
    export PORTCOMPUTE_BACKEND=opencl POCL_DEVICES="pthread basic"
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    # For Open MPI 4 and 5.
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    ln -s "$top/examples" examples
    echo '{"type": "LineString", "coordinates": [[0, 0], [1, 1]]}' >rivers.geojson
    printf 'LINESTRING (0 0, 1 1)\nLINESTRING (0 1, 1 0)\n' >roads.wkt
    grep -hE '^(\$ )?(portcompute|mpirun) ' ../*.sh >commands
    while read -r line; do
        case $line in
        mpirun*) [ -n "${HAVE_MPI-}" ] || { echo "SKIP $line: there is no MPI" && continue; } ;;
        esac
        limit=$(case $line in *' pi '[0-9]??????*) echo 2 ;; esac)
        PORTCOMPUTE_TIMEOUT=$limit sh -c "${line#$ }" </dev/null >output 2>errors || true
        if [ -s errors ] && ! { [ -n "$limit" ] && grep -q "time limit" errors; }; then
            fail "$line: $(cat errors)"
        fi
        case $line in
        '$ '*) assert_equal "$(cat output)" "$(grep -hxF -A 1 "$line" ../*.sh | sed -n 2p)" ;;
        esac
        rm -f ./*.checkpoint*
    done <commands
}

run_tests
