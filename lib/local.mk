libinternal_la_SOURCES += lib/error.c lib/error.h
libinternal_la_SOURCES += lib/protocol.h
libinternal_la_SOURCES += lib/arithmetic.h
libinternal_la_SOURCES += lib/backend.h
libinternal_la_SOURCES += lib/platform.c lib/platform.h lib/platform_system.h
if WINDOWS
AM_CPPFLAGS += -include $(srcdir)/lib/windows/posix.h
libinternal_la_SOURCES += lib/windows/platform.c lib/windows/posix.c lib/windows/posix.h
else
libinternal_la_SOURCES += lib/platform_posix.c
endif
libinternal_la_SOURCES += lib/schedule.c lib/schedule.h
libinternal_la_SOURCES += lib/arguments.c lib/arguments.h
libinternal_la_SOURCES += lib/buffer.c lib/buffer.h
libinternal_la_SOURCES += lib/choice.c lib/choice.h
libinternal_la_SOURCES += lib/device.c lib/device.h
libinternal_la_SOURCES += lib/diagnosis.c lib/diagnosis.h
libinternal_la_SOURCES += lib/job.c lib/job.h
libinternal_la_SOURCES += lib/kernel.c lib/kernel.h
libinternal_la_SOURCES += lib/log.c lib/log.h
libinternal_la_SOURCES += lib/number.c lib/number.h
libinternal_la_SOURCES += lib/options.c lib/options.h
libinternal_la_SOURCES += lib/pool.c lib/pool.h
libinternal_la_SOURCES += lib/shape.c lib/shape.h
libinternal_la_SOURCES += lib/source.c lib/source.h
libinternal_la_SOURCES += lib/background.c
libinternal_la_SOURCES += lib/patience.c
libinternal_la_SOURCES += lib/turn.c
libinternal_la_SOURCES += lib/testing.h
libinternal_la_SOURCES += lib/archive.c lib/archive.h
libinternal_la_SOURCES += lib/checkpoint.c lib/checkpoint.h
libinternal_la_SOURCES += lib/platform_durable.c lib/platform_durable.h
libinternal_la_SOURCES += lib/record.c lib/record.h
libinternal_la_SOURCES += lib/saved_program.c lib/saved_program.h
