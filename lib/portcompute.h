/*
 * portcompute: runs a GPU kernel as it is, on CUDA or OpenCL, in slices too short for a watchdog.
 *
 * A call that can fail returns a pc_status, zero for success, and leaves its story in
 * pc_last_error(). The library never prints, exits or aborts. Every function that releases an
 * object accepts NULL. In a struct of options zero selects the default, and the struct's PC_ macro
 * fills in struct_size, which lets later releases append fields.
 *
 * Any thread may use any object. No driver survives a fork: once a device has been listed or
 * opened, a child process can only release what it inherited.
 *
 * This header keeps to C11 and C++11, so that an existing program need not change its compiler.
 */
#ifndef PORTCOMPUTE_H
#define PORTCOMPUTE_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(_WIN32)
#define PC_API __attribute__((visibility("default")))
#elif !defined(PC_API)
#define PC_API
#endif

#ifdef __cplusplus
#ifdef __GNUC__
/* Leaving a field out is how a caller asks for its default, which -Wextra would remark on. */
#pragma GCC system_header
#define PC_EXTENSION __extension__
#else
#define PC_EXTENSION
#endif

template <class T> inline T *pc_temporary(T &&value)
{
    return &value;
}
#define PC_STRUCT(type, ...) \
    pc_temporary(PC_EXTENSION type{.struct_size = sizeof(type), __VA_ARGS__})

/* A uint64_t that braces may fill from an int, as they may in C. */
struct pc_count {
    uint64_t value;
    pc_count() = default;
    template <class T> constexpr pc_count(T number) : value(static_cast<uint64_t>(number))
    {
    }
    constexpr operator uint64_t() const
    {
        return value;
    }
};

extern "C" {
#else
#define PC_STRUCT(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
typedef uint64_t pc_count;
#endif

/* ---- Errors ---- */

typedef enum pc_status {
    PC_OK = 0,
    PC_ERROR_ARGUMENT,     /* the call or its input is wrong */
    PC_ERROR_UNAVAILABLE,  /* no such backend, driver or device */
    PC_ERROR_COMPILE,      /* the kernel's source has an error */
    PC_ERROR_UNSUPPORTED,  /* valid, but not with the same meaning on this device */
    PC_ERROR_MEMORY,       /* no host or device memory left */
    PC_ERROR_DRIVER,       /* the driver refused a call */
    PC_ERROR_FAULT,        /* the kernel made a bad access or failed an assertion */
    PC_ERROR_WATCHDOG,     /* the driver killed a launch for running too long */
    PC_ERROR_HUNG,         /* a launch that should be short never returned */
    PC_ERROR_INCOMPLETE,   /* a launch reported success without having finished */
    PC_ERROR_DEVICE_LOST,  /* an earlier failure left the device unusable */
    PC_ERROR_ENDLESS_LOOP, /* a loop's counter can never reach its bound */
    PC_ERROR_TIME_LIMIT,
    PC_ERROR_CANCELLED,
    PC_ERROR_IO,
    PC_ERROR_CHECKPOINT, /* the file is damaged, or belongs to another computation */
} pc_status;

/*
 * The message of this thread's latest failure. It outlasts the releasing of objects, but any other
 * call may replace it.
 */
PC_API const char *pc_last_error(void);
/* A short fixed name, such as "watchdog". */
PC_API const char *pc_status_name(pc_status status);
PC_API const char *pc_version(void);

/* ---- Devices ---- */

typedef struct pc_device pc_device;

typedef enum pc_watchdog {
    PC_WATCHDOG_UNKNOWN,
    PC_WATCHDOG_NONE,
    PC_WATCHDOG_PRESENT,
} pc_watchdog;

/* Owned by the library, which may append fields. */
typedef struct pc_device_info {
    const char *backend; /* "cuda" or "opencl" */
    unsigned index;      /* among the backend's devices */
    const char *name;
    const char *driver;
    bool is_gpu;
    bool has_doubles;
    bool has_clock; /* without one, a budget of loop turns ends each slice */
    unsigned compute_units;
    unsigned max_block_threads;
    unsigned max_block[3];
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t max_shared_bytes;
    pc_watchdog watchdog;
    double watchdog_ms;          /* 0 when the limit is not known */
    const char *watchdog_source; /* where that was learnt */
    const char *pci_address;     /* as in "0000:17:00.0", the same from every backend; or NULL */
} pc_device_info;

/* Owned by the library, which may append fields. */
typedef struct pc_backend_info {
    const char *name;
    const char *problem; /* why it has no device, or NULL */
    size_t device_count;
    const pc_device_info *const *devices;
} pc_backend_info;

/* The backend at an index, or NULL past the last. Valid for the life of the process. */
PC_API const pc_backend_info *pc_backend_get(size_t index);

typedef struct pc_device_options {
    size_t struct_size;
    const char *backend; /* "cuda", "opencl" or "auto"; default PORTCOMPUTE_BACKEND, then "auto" */
    /* An index or part of a name, perhaps after a backend: "cuda:1". Default PORTCOMPUTE_DEVICE. */
    const char *device;
    /* Gets PORTCOMPUTE_LOG's lines instead, on any thread. It must not call the library. */
    void (*log)(const char *line, void *user);
    void *user;
} pc_device_options;
#define PC_DEVICE_OPTIONS(...) PC_STRUCT(pc_device_options, __VA_ARGS__)

PC_API pc_status pc_device_open(pc_device **device, const pc_device_options *options);
/*
 * Opens the device of a program's own cudaStream_t (NULL for the default stream) or
 * cl_command_queue, in the same context. Each job and copy first waits for the work that is already
 * on it. The stream or queue must outlive the device. The options' backend and device are not used.
 */
PC_API pc_status pc_device_adopt_cuda(pc_device **device, void *stream,
                                      const pc_device_options *options);
PC_API pc_status pc_device_adopt_opencl(pc_device **device, void *queue,
                                        const pc_device_options *options);
/* Buffers, kernels and jobs keep their device alive, so they may be released in any order. */
PC_API void pc_device_close(pc_device *device);
PC_API const pc_device_info *pc_device_get_info(const pc_device *device);

/*
 * Lets code built on the library keep its compiled kernels with a device. The first call with a key
 * runs create; later ones return the same data. pc_device_close runs destroy. When two threads
 * race, both may run create, and the loser's data is destroyed at once.
 */
PC_API pc_status pc_device_attachment(void **data, pc_device *device, const void *key,
                                      pc_status (*create)(void **data, pc_device *device,
                                                          const void *key),
                                      void (*destroy)(void *data));

/* ---- Buffers ---- */

typedef struct pc_buffer pc_buffer;

/* Copies data, or starts zeroed when data is NULL. Every copy below is complete on return. */
PC_API pc_status pc_buffer_create(pc_buffer **buffer, pc_device *device, uint64_t bytes,
                                  const void *data);
/*
 * A buffer over the program's own memory, which must outlive it and is never freed: a CUDA device
 * pointer, or on an adopted OpenCL device a cl_mem. 0 bytes means to the end of the allocation.
 */
PC_API pc_status pc_buffer_wrap(pc_buffer **buffer, pc_device *device, void *memory,
                                uint64_t bytes);
PC_API void pc_buffer_destroy(pc_buffer *buffer);
PC_API uint64_t pc_buffer_size(const pc_buffer *buffer);
PC_API pc_status pc_buffer_write(pc_buffer *buffer, uint64_t offset, uint64_t bytes,
                                 const void *data);
PC_API pc_status pc_buffer_read(pc_buffer *buffer, uint64_t offset, uint64_t bytes, void *data);
PC_API pc_status pc_buffer_zero(pc_buffer *buffer, uint64_t offset, uint64_t bytes);

/* ---- Kernels ---- */

typedef struct pc_kernel pc_kernel;

typedef enum pc_language {
    PC_LANGUAGE_AUTO, /* OpenCL C for a file_name ending in ".cl", else CUDA C */
    PC_LANGUAGE_CUDA,
    PC_LANGUAGE_OPENCL,
} pc_language;

typedef struct pc_kernel_options {
    size_t struct_size;
    pc_language language;
    const char *file_name;           /* for messages and for #include "..." */
    const char *const *defines;      /* "NAME" or "NAME=VALUE", ending in NULL */
    const char *const *include_dirs; /* ending in NULL */
    bool whole_launch;               /* one plain launch, for kernels that must not be cut */
    bool no_fused_multiply_add;      /* round every product, for the same bits on every device */
    bool flush_denormals;            /* let subnormal floats count as zero, as --ftz=true does */
    bool split_structs; /* after a struct parameter comes a buffer for each of its pointers */
} pc_kernel_options;
#define PC_KERNEL_OPTIONS(...) PC_STRUCT(pc_kernel_options, __VA_ARGS__)

typedef enum pc_parameter_kind {
    PC_PARAMETER_BUFFER,
    PC_PARAMETER_SIGNED,
    PC_PARAMETER_UNSIGNED,
    PC_PARAMETER_BOOL,
    PC_PARAMETER_FLOAT,
    PC_PARAMETER_BYTES, /* a struct or vector, by value */
    PC_PARAMETER_LOCAL, /* OpenCL C's local pointer: its argument is a number of bytes */
} pc_parameter_kind;

typedef struct pc_parameter {
    const char *name;
    const char *type;
    pc_parameter_kind kind;
    size_t bytes;
} pc_parameter;

/* Owned by the kernel. The library may append fields. */
typedef struct pc_kernel_info {
    const char *name;
    size_t parameter_count;
    const pc_parameter *parameters;
    bool grid_is_cut;
    bool loops_pause;       /* every loop pauses or is known to be short */
    const char *limitation; /* why one of those is false, or NULL */
} pc_kernel_info;

PC_API pc_status pc_kernel_compile(pc_kernel **kernel, pc_device *device, const char *source,
                                   const char *name, const pc_kernel_options *options);
PC_API void pc_kernel_destroy(pc_kernel *kernel);
PC_API const pc_kernel_info *pc_kernel_get_info(const pc_kernel *kernel);

/* The buffer behind a __device__ or __constant__ variable, to be destroyed like any other. */
PC_API pc_status pc_kernel_get_variable(pc_buffer **buffer, pc_kernel *kernel, const char *name);
/* Puts a buffer behind such a variable, which is how two kernels share one. */
PC_API pc_status pc_kernel_set_variable(pc_kernel *kernel, const char *name, pc_buffer *buffer);

/* The rewritten source for "cuda" or "opencl". Needs no device. Release it with pc_free. */
PC_API pc_status pc_emit(char **rewritten, const char *source, const char *name,
                         const char *backend, const pc_kernel_options *options);
PC_API void pc_free(void *memory);

/* ---- Arguments ---- */

typedef enum pc_arg_kind {
    PC_ARG_BUFFER,
    PC_ARG_SIGNED,
    PC_ARG_UNSIGNED,
    PC_ARG_FLOAT,
    PC_ARG_BYTES,
    PC_ARG_ZERO, /* a null buffer or the number 0: C++ cannot tell NULL from 0L */
} pc_arg_kind;

/* A number is converted to its parameter's type, and refused if it does not fit. */
typedef struct pc_arg {
    pc_arg_kind kind;
    union {
        pc_buffer *buffer; /* NULL passes a null pointer */
        int64_t signed_value;
        uint64_t unsigned_value;
        double float_value;
        const void *bytes;
    } as;
    size_t size; /* of as.bytes */
} pc_arg;

typedef struct pc_args {
    const pc_arg *items;
    size_t count;
} pc_args;

PC_API pc_arg pc_arg_buffer(pc_buffer *buffer);
PC_API pc_arg pc_arg_signed(int64_t value);
PC_API pc_arg pc_arg_unsigned(uint64_t value);
PC_API pc_arg pc_arg_float(double value);
PC_API pc_arg pc_arg_bytes(const void *bytes, size_t size);

/* ---- Checkpoints ---- */

/*
 * A file from which a program, run again, carries on to the same result. The jobs that are given it
 * must run one after another, and the second run must start the same ones in the same order: those
 * that had finished then only get their results back, and the one that had not goes on.
 */
typedef struct pc_checkpoint pc_checkpoint;

/*
 * Reads the file, if there is one. Jobs save to it every interval_seconds (0: about every minute),
 * and when they are cancelled or reach their time limit. A job keeps its checkpoint alive: closing
 * or removing one that is in use takes effect when the job ends, and any error is the job's.
 */
PC_API pc_status pc_checkpoint_open(pc_checkpoint **checkpoint, const char *path,
                                    double interval_seconds);
/* Saves any finished jobs that the file lacks, and releases the checkpoint even if that fails. */
PC_API pc_status pc_checkpoint_close(pc_checkpoint *checkpoint);
/*
 * In place of closing, once the results are safe: deletes the file. One that was there before stays
 * unless the jobs resumed from it, since it may be another computation's.
 */
PC_API pc_status pc_checkpoint_remove(pc_checkpoint *checkpoint);

/* ---- Jobs ---- */

typedef struct pc_job pc_job;

typedef struct pc_progress {
    size_t struct_size;
    double fraction; /* of blocks finished, with paused blocks counted by their loops' progress */
    double seconds;
    double seconds_left;   /* an estimate, or negative when there is none */
    double device_seconds; /* by the driver's own timers, as is longest_launch_ms */
    double longest_launch_ms;
    uint64_t launches;
    uint64_t blocks_done;
    uint64_t blocks_total;
    uint64_t block_pauses;
    uint64_t pause_bytes; /* device memory held for paused threads */
} pc_progress;
/* pc_progress progress = PC_PROGRESS_INIT; */
#define PC_PROGRESS_INIT (*PC_STRUCT(pc_progress, .fraction = 0))

typedef struct pc_job_options {
    size_t struct_size;
    double slice_ms;        /* default PORTCOMPUTE_SLICE_MS, then 10 */
    double timeout_seconds; /* default PORTCOMPUTE_TIMEOUT, then none */
    double gpu_share;       /* the most of the device's time to use, in (0, 1]; default all */
    /* Called between slices, on the thread that drives the job. Returning false cancels. */
    bool (*on_progress)(const pc_progress *progress, void *user);
    void *user;
    const volatile sig_atomic_t *cancel; /* cancels once non-zero; a signal handler may set it */
    pc_progress *report;                 /* filled when the job ends, also when it fails */
    pc_checkpoint *checkpoint;
} pc_job_options;
#define PC_JOB_OPTIONS(...) PC_STRUCT(pc_job_options, __VA_ARGS__)

typedef struct pc_launch {
    size_t struct_size;
    pc_count grid[3];  /* in blocks; y and z may be left out */
    pc_count block[3]; /* in threads, likewise */
    /* For extern __shared__; or for each local parameter, when all of those are left out. */
    pc_count shared_bytes;
    const pc_job_options *job;
    /* Runs only part of the grid, counted with x fastest. A block_count of 0 means to the end. */
    pc_count first_block;
    pc_count block_count;
    pc_count global_offset[3]; /* OpenCL C's, in work-items */
} pc_launch;
#define PC_LAUNCH(...) PC_STRUCT(pc_launch, __VA_ARGS__)

/* Runs a kernel to its end on the calling thread. */
PC_API pc_status pc_run(pc_kernel *kernel, const pc_launch *launch, pc_args args);

/*
 * Checks and copies the launch and arguments, then runs the job on a thread of its own. The
 * options' user, cancel and report must last until it ends.
 */
PC_API pc_status pc_job_start(pc_job **job, pc_kernel *kernel, const pc_launch *launch,
                              pc_args args);
/* True once the job has ended. progress may be NULL. */
PC_API bool pc_job_poll(pc_job *job, pc_progress *progress);
/* Blocks until the job ends, and returns its status. */
PC_API pc_status pc_job_wait(pc_job *job);
/* Asks the job to stop after the slice in flight. Any thread may call it. */
PC_API void pc_job_cancel(pc_job *job);
/* Cancels the job if it still runs, and waits for it, except in its own on_progress. */
PC_API void pc_job_destroy(pc_job *job);

#ifdef __cplusplus
}
#endif

/*
 * PC_ARGS(buffer, 2.0f, n, PC_BYTES(a_struct)) builds a pc_args from up to 32 buffers, numbers and
 * ready-made pc_args. NULL or nullptr is a null buffer, and a pointer to host memory does not
 * compile. The list lasts to the end of the enclosing block in C, and of the statement in C++.
 */
#define PC_BYTES(object) pc_arg_bytes(&(object), sizeof(object))

#ifdef __cplusplus

#include <initializer_list>
#include <type_traits>

struct pc_any_arg : pc_arg {
    pc_any_arg(pc_arg arg) : pc_arg(arg)
    {
    }
    pc_any_arg(pc_buffer *buffer) : pc_arg(pc_arg_buffer(buffer))
    {
    }
    template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value ||
                                                       std::is_enum<T>::value>::type>
    pc_any_arg(T number)
        : pc_arg(std::is_floating_point<T>::value ? pc_arg_float(static_cast<double>(number))
                 : std::is_unsigned<T>::value     ? pc_arg_unsigned(static_cast<uint64_t>(number))
                                                  : pc_arg_signed(static_cast<int64_t>(number)))
    {
        if (std::is_same<T, decltype(NULL)>::value && as.signed_value == 0)
            kind = PC_ARG_ZERO;
    }
};

inline pc_args pc_to_args(std::initializer_list<pc_any_arg> list)
{
    return pc_args{list.begin(), list.size()};
}

#define PC_ARGS(...) pc_to_args({__VA_ARGS__})
#define PC_NO_ARGS (pc_args{nullptr, 0})

#else

static inline pc_arg pc_arg_itself(pc_arg arg)
{
    return arg;
}

static inline pc_arg pc_arg_null(void *null)
{
    return pc_arg_buffer(null);
}

/* Never defined: the compiler names it when it refuses an argument. */
extern const char pc_argument_must_be_a_pc_buffer_a_number_or_PC_BYTES;
#define PC_ARG_REFUSED pc_argument_must_be_a_pc_buffer_a_number_or_PC_BYTES

/* clang-format off */
#if __STDC_VERSION__ >= 202311L
#define PC_NULLPTR_CASE nullptr_t: pc_arg_null,
#else
#define PC_NULLPTR_CASE
#endif

/* In ?:, NULL takes the other side's type, and any other void pointer keeps its own. */
#define PC_ARG_IF_NULL(x)                                                          \
    _Generic(1 ? (pc_buffer *)0 : _Generic((x), void *: (x), default: (void *)0),  \
             pc_buffer *: pc_arg_null, default: PC_ARG_REFUSED)
#define PC_ARG(x)                                                                  \
    _Generic((x),                                                                  \
        pc_arg: pc_arg_itself, pc_buffer *: pc_arg_buffer,                         \
        void *: PC_ARG_IF_NULL(x), PC_NULLPTR_CASE                                 \
        float: pc_arg_float, double: pc_arg_float,                                 \
        bool: pc_arg_unsigned, char: pc_arg_signed,                                \
        signed char: pc_arg_signed, unsigned char: pc_arg_unsigned,                \
        short: pc_arg_signed, unsigned short: pc_arg_unsigned,                     \
        int: pc_arg_signed, unsigned: pc_arg_unsigned,                             \
        long: pc_arg_signed, unsigned long: pc_arg_unsigned,                       \
        long long: pc_arg_signed, unsigned long long: pc_arg_unsigned,             \
        default: PC_ARG_REFUSED)(x)

#define PC_ARGS_1(x) PC_ARG(x)
#define PC_ARGS_2(x, ...) PC_ARG(x), PC_ARGS_1(__VA_ARGS__)
#define PC_ARGS_3(x, ...) PC_ARG(x), PC_ARGS_2(__VA_ARGS__)
#define PC_ARGS_4(x, ...) PC_ARG(x), PC_ARGS_3(__VA_ARGS__)
#define PC_ARGS_5(x, ...) PC_ARG(x), PC_ARGS_4(__VA_ARGS__)
#define PC_ARGS_6(x, ...) PC_ARG(x), PC_ARGS_5(__VA_ARGS__)
#define PC_ARGS_7(x, ...) PC_ARG(x), PC_ARGS_6(__VA_ARGS__)
#define PC_ARGS_8(x, ...) PC_ARG(x), PC_ARGS_7(__VA_ARGS__)
#define PC_ARGS_9(x, ...) PC_ARG(x), PC_ARGS_8(__VA_ARGS__)
#define PC_ARGS_10(x, ...) PC_ARG(x), PC_ARGS_9(__VA_ARGS__)
#define PC_ARGS_11(x, ...) PC_ARG(x), PC_ARGS_10(__VA_ARGS__)
#define PC_ARGS_12(x, ...) PC_ARG(x), PC_ARGS_11(__VA_ARGS__)
#define PC_ARGS_13(x, ...) PC_ARG(x), PC_ARGS_12(__VA_ARGS__)
#define PC_ARGS_14(x, ...) PC_ARG(x), PC_ARGS_13(__VA_ARGS__)
#define PC_ARGS_15(x, ...) PC_ARG(x), PC_ARGS_14(__VA_ARGS__)
#define PC_ARGS_16(x, ...) PC_ARG(x), PC_ARGS_15(__VA_ARGS__)
#define PC_ARGS_17(x, ...) PC_ARG(x), PC_ARGS_16(__VA_ARGS__)
#define PC_ARGS_18(x, ...) PC_ARG(x), PC_ARGS_17(__VA_ARGS__)
#define PC_ARGS_19(x, ...) PC_ARG(x), PC_ARGS_18(__VA_ARGS__)
#define PC_ARGS_20(x, ...) PC_ARG(x), PC_ARGS_19(__VA_ARGS__)
#define PC_ARGS_21(x, ...) PC_ARG(x), PC_ARGS_20(__VA_ARGS__)
#define PC_ARGS_22(x, ...) PC_ARG(x), PC_ARGS_21(__VA_ARGS__)
#define PC_ARGS_23(x, ...) PC_ARG(x), PC_ARGS_22(__VA_ARGS__)
#define PC_ARGS_24(x, ...) PC_ARG(x), PC_ARGS_23(__VA_ARGS__)
#define PC_ARGS_25(x, ...) PC_ARG(x), PC_ARGS_24(__VA_ARGS__)
#define PC_ARGS_26(x, ...) PC_ARG(x), PC_ARGS_25(__VA_ARGS__)
#define PC_ARGS_27(x, ...) PC_ARG(x), PC_ARGS_26(__VA_ARGS__)
#define PC_ARGS_28(x, ...) PC_ARG(x), PC_ARGS_27(__VA_ARGS__)
#define PC_ARGS_29(x, ...) PC_ARG(x), PC_ARGS_28(__VA_ARGS__)
#define PC_ARGS_30(x, ...) PC_ARG(x), PC_ARGS_29(__VA_ARGS__)
#define PC_ARGS_31(x, ...) PC_ARG(x), PC_ARGS_30(__VA_ARGS__)
#define PC_ARGS_32(x, ...) PC_ARG(x), PC_ARGS_31(__VA_ARGS__)
#define PC_ARGS_PICK(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, \
    _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, count, ...) count
#define PC_ARGS_COUNT(...) PC_ARGS_PICK(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, \
    21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
/* clang-format on */
#define PC_ARGS_PASTE(count, ...) ((pc_args){(const pc_arg[]){PC_ARGS_##count(__VA_ARGS__)}, count})
#define PC_ARGS_OF(count, ...) PC_ARGS_PASTE(count, __VA_ARGS__)

#define PC_ARGS(...) PC_ARGS_OF(PC_ARGS_COUNT(__VA_ARGS__), __VA_ARGS__)
#define PC_NO_ARGS ((pc_args){NULL, 0})

#endif

#endif
