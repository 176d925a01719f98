libinternal_la_SOURCES += backends/cache.c backends/cache.h
libinternal_la_SOURCES += backends/listing.c backends/listing.h
libinternal_la_SOURCES += backends/nvidia.h
libinternal_la_SOURCES += backends/transfer.c backends/transfer.h
libinternal_la_SOURCES += backends/wait.c backends/wait.h
libinternal_la_SOURCES += backends/watchdog.c backends/watchdog.h
if WINDOWS
libinternal_la_SOURCES += backends/watchdog_windows.c
else
libinternal_la_SOURCES += backends/watchdog_linux.c
endif

libinternal_la_SOURCES += backends/opencl/context.c
libinternal_la_SOURCES += backends/opencl/device.c
libinternal_la_SOURCES += backends/opencl/driver.c backends/opencl/driver.h
libinternal_la_SOURCES += backends/opencl/kernel.c
libinternal_la_SOURCES += backends/opencl/launch.c
libinternal_la_SOURCES += backends/opencl/opencl_backend.h

AM_CPPFLAGS += $(CUDA_CPPFLAGS)
EXTRA_DIST += backends/cuda/courier.cu
if HAVE_CUDA
libinternal_la_SOURCES += backends/cuda/compiler.c backends/cuda/compiler.h
libinternal_la_SOURCES += backends/cuda/context.c
libinternal_la_SOURCES += backends/cuda/cuda_backend.h
libinternal_la_SOURCES += backends/cuda/device.c
libinternal_la_SOURCES += backends/cuda/driver.c backends/cuda/driver.h
libinternal_la_SOURCES += backends/cuda/kernel.c
libinternal_la_SOURCES += backends/cuda/launch.c
libinternal_la_SOURCES += backends/cuda/nvrtc_loader.c backends/cuda/nvrtc_loader.h
else
libinternal_la_SOURCES += backends/cuda/absent.c
endif
