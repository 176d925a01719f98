EXTRA_LTLIBRARIES = bench/libsupport.la
CLEANFILES += bench/libsupport.la bench.json
bench_libsupport_la_SOURCES = bench/support.c bench/support.h bench/record.c bench/targets.def
bench_libsupport_la_SOURCES += bench/raw.c bench/raw.h tests/support/untouched.c
bench_libsupport_la_CPPFLAGS = $(AM_CPPFLAGS)
BENCH_LIBS = bench/libsupport.la cli/libcommand.la libinternal.la
EXTRA_DIST += bench/chart.py

EXTRA_PROGRAMS += bench/bench
bench_bench_SOURCES = bench/main.c
bench_bench_LDADD = $(BENCH_LIBS)
EXTRA_PROGRAMS += bench/copies
bench_copies_LDADD = $(BENCH_LIBS)
EXTRA_PROGRAMS += bench/crossings
bench_crossings_SOURCES = bench/crossings.c tests/crossings/shapes.c
bench_crossings_LDADD = $(BENCH_LIBS)
EXTRA_PROGRAMS += bench/front_end
bench_front_end_LDADD = $(BENCH_LIBS)
EXTRA_PROGRAMS += bench/latency
bench_latency_LDADD = $(BENCH_LIBS)
EXTRA_DIST += bench/cupy_launch.py
EXTRA_PROGRAMS += bench/matrix_add
bench_matrix_add_LDADD = $(BENCH_LIBS)
EXTRA_PROGRAMS += bench/pi
bench_pi_LDADD = $(BENCH_LIBS) $(MPFR_LIBS)
EXTRA_PROGRAMS += bench/slicing/slicing
bench_slicing_slicing_SOURCES = bench/slicing/cases.c bench/slicing/chunks.c bench/slicing/main.c
bench_slicing_slicing_SOURCES += bench/slicing/tables.c bench/slicing/trial.c bench/slicing/slicing.h
bench_slicing_slicing_LDADD = $(BENCH_LIBS)
EXTRA_DIST += bench/slicing/kernels.cu
EXTRA_PROGRAMS += bench/start
bench_start_LDADD = $(BENCH_LIBS)
EXTRA_PROGRAMS += bench/ybus
bench_ybus_LDADD = $(BENCH_LIBS)

# For some parts only: make bench BENCH='slicing:cliff,gravity copies'
.PHONY: bench
bench: all
	$(MAKE) $(AM_MAKEFLAGS) benchmarks
	bench/bench $(BENCH)
