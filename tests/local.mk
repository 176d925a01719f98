# A test program is NAME.c, which includes support/support.h and defines add_tests.
PROGRAM_TESTS =
check_PROGRAMS += $(PROGRAM_TESTS)
TESTS += $(PROGRAM_TESTS)
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/support.h
tests_libsupport_la_SOURCES += tests/support/cuda_form.c
tests_libsupport_la_SOURCES += tests/support/files.c
tests_libsupport_la_SOURCES += tests/support/interpose.c tests/support/interpose.h
tests_libsupport_la_SOURCES += tests/support/main.c
tests_libsupport_la_SOURCES += tests/support/untouched.c tests/support/untouched.h
tests_libsupport_la_SOURCES += tests/support/unbroken.c tests/support/unbroken.h
tests_libsupport_la_SOURCES += tests/support/run.c
AM_CPPFLAGS += $(CHECK_CFLAGS) $(MPFR_CFLAGS)
LDADD = tests/libsupport.la libinternal.la $(CHECK_LIBS)

if !HAVE_CHECK
$(tests_libsupport_la_OBJECTS): check-is-missing
check-is-missing:
	@echo "The tests need Check 0.15 or later. Install it and run configure again." >&2; false
endif

# A test of the command is NAME.sh, which reads support/shell.sh. It must not share its NAME with a
# test program: both would have one log, and only the program would run.
SHELL_TESTS =
TESTS += $(SHELL_TESTS)
EXTRA_DIST += $(SHELL_TESTS) tests/support/shell.sh tests/fuzz tests/simulate
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT = export PORTCOMPUTE=$(abs_builddir)/portcompute$(EXEEXT);

# ---- The compiler ----

PROGRAM_TESTS += tests/builtins_math
PROGRAM_TESTS += tests/builtins_opencl
PROGRAM_TESTS += tests/builtins_threads
PROGRAM_TESTS += tests/language_errors
PROGRAM_TESTS += tests/language_rules
EXTRA_DIST += tests/language/c.cu tests/language/cpp.cu tests/language/opencl.cl
EXTRA_DIST += tests/language/objects.cu tests/language/generic.cu
EXTRA_DIST += tests/language/declarations.cu
PROGRAM_TESTS += tests/pass_through
PROGRAM_TESTS += tests/preprocess
PROGRAM_TESTS += tests/printer
PROGRAM_TESTS += tests/translation

# ---- Slicing ----

PROGRAM_TESTS += tests/endless
PROGRAM_TESTS += tests/grids
PROGRAM_TESTS += tests/pausing
PROGRAM_TESTS += tests/meeting
PROGRAM_TESTS += tests/crowds
PROGRAM_TESTS += tests/random_kernels
tests_random_kernels_SOURCES = tests/random/kernels.c tests/random/generator.c tests/random/generator.h
EXTRA_DIST += tests/random/host.h
PROGRAM_TESTS += tests/reported
PROGRAM_TESTS += tests/schedule
PROGRAM_TESTS += tests/slicing

# ---- The API ----

PROGRAM_TESTS += tests/checkpoints
PROGRAM_TESTS += tests/cplusplus
tests_cplusplus_SOURCES = tests/cplusplus.cpp
tests_cplusplus_CXXFLAGS = -std=c++23 -Wall -Wextra -Wpedantic
PROGRAM_TESTS += tests/devices
PROGRAM_TESTS += tests/failures
PROGRAM_TESTS += tests/jobs
PROGRAM_TESTS += tests/launches

# ---- The workloads ----

PROGRAM_TESTS += tests/crossings/search
tests_crossings_search_SOURCES = tests/crossings/search.c
tests_crossings_search_SOURCES += tests/crossings/rational.c tests/crossings/rational.h
tests_crossings_search_SOURCES += tests/crossings/shapes.c tests/crossings/shapes.h
tests_crossings_search_LDADD = cli/libcommand.la $(LDADD) -lgmp
PROGRAM_TESTS += tests/matrix_add
PROGRAM_TESTS += tests/pi
tests_pi_LDADD = $(LDADD) $(MPFR_LIBS)
EXTRA_DIST += tests/pi_reference.h
PROGRAM_TESTS += tests/team
tests_team_LDADD = $(LDADD) $(MPFR_LIBS)
PROGRAM_TESTS += tests/ybus
tests_ybus_LDADD = cli/libcommand.la $(LDADD)

# ---- The command ----

SHELL_TESTS += tests/command.sh
SHELL_TESTS += tests/crossings/command.sh
PROGRAM_TESTS += tests/crossings/files
tests_crossings_files_LDADD = cli/libcommand.la $(LDADD)
PROGRAM_TESTS += tests/matpower
tests_matpower_LDADD = cli/libcommand.la $(LDADD)
SHELL_TESTS += tests/pi_command.sh
if HAVE_MPI
check_PROGRAMS += examples/mpi_collatz
examples_mpi_collatz_LDADD = libportcompute.la $(MPI_LIBS)
AM_TESTS_ENVIRONMENT += export MPI_EXAMPLE=$(abs_builddir)/examples/mpi_collatz$(EXEEXT);
endif
SHELL_TESTS += tests/resume.sh

# ---- The installed files ----

EXTRA_DIST += tests/install.sh tests/manual.sh
installcheck-local:
	export PORTCOMPUTE='$(DESTDIR)$(bindir)/portcompute$(EXEEXT)' LIBDIR='$(DESTDIR)$(libdir)' \
		INCLUDEDIR='$(DESTDIR)$(includedir)' CC='$(CC)' HAVE_MPI='$(MPI_LIBS)' && \
	$(SHELL) $(srcdir)/tests/install.sh && $(SHELL) $(srcdir)/tests/manual.sh
