/*
 * What a kernel may use without declaring it. The library comes in two parts.
 *
 * The prelude is ordinary source that pc_preprocess puts before the user's, holding only the pieces
 * that the user's tokens name. For CUDA C: size_t and the stdint names, uint, the vector structs,
 * dim3, the make_ functions, cuComplex, cooperative groups, std::numeric_limits, and the functions
 * that are built from simpler ones (shuffles, votes). It uses typedefs, constructors with default
 * arguments, methods, namespaces, function and class templates, and two marks:
 *     struct __pc_native(float4) __align__(16) float4 { ... };     sets record->native
 *     __pc_unsupported("a tile of 64 threads")                     a call that is refused
 * The second is a builtin like any other. A declaration in the user's source replaces one of the
 * same name and signature in the prelude. For OpenCL C the prelude has only cl_mem_fence_flags.
 *
 * The builtins are the calls below, which the tree does not open up.
 *
 * The parser's own, and never macros: __global__, __device__, __host__, __shared__, __constant__,
 * __managed__, __forceinline__, __noinline__, __restrict__, __launch_bounds__, __align__,
 * __grid_constant__, threadIdx, blockIdx, blockDim, gridDim, warpSize, true, false and nullptr; and
 * all of OpenCL C's qualifiers and type names (uint, size_t, float4, event_t...).
 */
#ifndef PC_COMPILER_BUILTINS_H
#define PC_COMPILER_BUILTINS_H

#include "../token.h"
#include "../tree.h"

/* The file that the prelude's tokens come from. Compare the pointer. */
extern const char pc_prelude_file[];

/*
 * `name` is interned and unqualified: std::sqrt, ::sqrt and cuda::std::sqrt all ask for "sqrt", and
 * `using std::sqrt;` has nothing to do. A variable or type of the user's hides a builtin. A
 * function of the user's overloads it: take the user's on an exact match, else the builtin if a
 * form fits, else the user's with conversions.
 */
bool pc_is_builtin(struct context *cx, const char *name);

/*
 * The arguments are typed rvalues with arrays decayed (a string is a cast of an EXPR_STRING). Picks
 * the overload and converts the arguments. The result is an rvalue, usually an EXPR_BUILTIN or
 * EXPR_GEOMETRY; or NULL, with the arguments untouched, if no form fits.
 */
struct expr *pc_call_builtin(struct context *cx, const char *name, expr_list arguments,
                             struct place at);

/* The pieces of the prelude that these tokens and the kernel's name need, with no TOKEN_END. */
token_list pc_prelude(struct context *cx, const token_list *source);

#endif
