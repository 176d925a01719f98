#!/bin/sh
# The examples of programs that bring their own stream or queue and their own memory.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

top=$(cd "$(dirname "$0")/../.." && pwd)
build=$PWD

test_opencl() {
    [ -x "$build/examples/existing_opencl" ] || skip "there is no libOpenCL to link"
    assert_equal "$("$build/examples/existing_opencl")" "10 11 12 13"
}

# With no card it is still compiled, and its kernel goes through the front end.
test_cuda() {
    need_nvcc
    example=$top/examples/existing_cuda.cu
    portcompute emit "$example" stir --to cuda >/dev/null
    nvcc -std=c++20 -I"$top/lib" -c -o example.o "$example"
    portcompute devices | grep -q '^cuda 0' || skip "compiled, but there is no CUDA device"
    nvcc -o example example.o -L"$build/.libs" -lportcompute
    LD_LIBRARY_PATH="$build/.libs:${LD_LIBRARY_PATH-}" ./example "$example"
}

run_tests
