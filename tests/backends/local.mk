check_PROGRAMS += tests/backends/cache tests/backends/detection tests/backends/driver
TESTS += tests/backends/cache tests/backends/detection tests/backends/driver

# The modules are linked as programs, since libtool makes none under --disable-shared.
MODULE_FLAGS = $(AM_CFLAGS) -fPIC -fvisibility=default
MODULE_FILES = tests/backends/module.c tests/backends/module.h

check_PROGRAMS += tests/backends/watchdog_layer.so tests/backends/under_watchdog
TESTS += tests/backends/under_watchdog
tests_backends_watchdog_layer_so_SOURCES = tests/backends/watchdog_layer.c
tests_backends_watchdog_layer_so_SOURCES += tests/backends/watchdog_layer.h
tests_backends_watchdog_layer_so_CFLAGS = $(MODULE_FLAGS)
tests_backends_watchdog_layer_so_LDFLAGS = -Wc,-shared
tests_backends_watchdog_layer_so_LDADD =
tests_backends_under_watchdog_SOURCES = tests/backends/under_watchdog.c $(MODULE_FILES)

if HAVE_CUDA
check_PROGRAMS += tests/backends/libcuda.so.1 tests/backends/cuda_errors
TESTS += tests/backends/cuda_errors
SHELL_TESTS += tests/backends/cuda_start.sh
tests_backends_libcuda_so_1_SOURCES = tests/backends/stand_in_cuda.c tests/backends/stand_in_cuda.h
tests_backends_libcuda_so_1_CFLAGS = $(MODULE_FLAGS)
tests_backends_libcuda_so_1_LDFLAGS = -Wc,-shared -Wl,-soname,libcuda.so.1
tests_backends_libcuda_so_1_LDADD =
tests_backends_cuda_errors_SOURCES = tests/backends/cuda_errors.c $(MODULE_FILES)
endif

EXTRA_DIST += tests/backends/windows.sh build-aux/mingw
EXTRA_PROGRAMS += tests/backends/tdr
tests_backends_tdr_LDADD = libinternal.la

SHELL_TESTS += tests/backends/existing.sh
if HAVE_LIBOPENCL
check_PROGRAMS += examples/existing_opencl
examples_existing_opencl_LDADD = libportcompute.la -lOpenCL
endif
