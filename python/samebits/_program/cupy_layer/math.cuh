/* Comes before each kernel that CuPy compiles. preamble.py follows it with a line for each of
   CUDA's functions that round, and a macro that renames it.

   Our functions take long to compile, so at first each call only leaves a mark in the PTX. If one
   shows, the kernel is compiled again with SB_WITH_MATH. A mark that is left then is a gap. */
#define SB_MARK(name) asm volatile("// samebits lacks " #name)

/* The result has the type that CUDA's own function would give. */
#define SB_MARKED(name, ...)                                                                       \
    template <class... A> __device__ auto sb_cupy_##name(A... a) -> decltype(::name(a...))         \
    {                                                                                              \
        SB_MARK(name);                                                                             \
        return ::name(a...);                                                                       \
    }

/* These are exact. For floats, the PTX of CUDA's has approximate steps. */
#define SB_WIDENED(name, wide)                                                                     \
    template <class... A> __device__ auto sb_cupy_##name(A... a) -> decltype(::name(a...))         \
    {                                                                                              \
        typedef decltype(::name(a...)) R;                                                          \
        return R(::wide(double(R(a))...));                                                         \
    }

#ifndef SB_WITH_MATH

#define SB_REPLACED SB_MARKED
#define SB_SINE_AND_COSINE SB_MARKED
#define SB_COMPLEX_BODY(T, function, ...)                                                          \
    SB_MARK(function);                                                                             \
    return z

#else

#include <samebits/inline.h>
/* It needs what inline.h defines. */
#include <samebits/complex/complex.h>

#define SB_REPLACED(name, ours)                                                                    \
    template <class... A> __device__ auto sb_cupy_##name(A... a) -> decltype(::name(a...))         \
    {                                                                                              \
        typedef decltype(::name(a...)) R;                                                          \
        if (sizeof(R) == sizeof(float))                                                            \
            return sb_inline_##ours##_f32(R(a)...);                                                \
        return sb_inline_##ours##_f64(R(a)...);                                                    \
    }

#define SB_SINE_AND_COSINE(name, sine, cosine)                                                     \
    template <class A, class R> __device__ void sb_cupy_##name(A angle, R *s, R *c)                \
    {                                                                                              \
        *s = sb_cupy_##sine(R(angle));                                                             \
        *c = sb_cupy_##cosine(R(angle));                                                           \
    }

template <class Z> __device__ sb_complex sb_cupy_parts(Z z)
{
    return sb_make_complex(double(z.real()), double(z.imag()));
}

#define SB_COMPLEX_BODY(T, function, ...)                                                          \
    const sb_complex result =                                                                      \
        function(__VA_ARGS__, sizeof(T) == sizeof(float) ? SB_FLOAT32 : SB_FLOAT64);               \
    return complex<T>(T(double(result.re)), T(double(result.im)))

#endif

/* These follow CuPy's header of complex numbers. Not being templates, they win over Thrust's. */
#define SB_COMPLEX_FUNCTION(T, name)                                                               \
    __device__ inline complex<T> name(const complex<T> &z)                                         \
    {                                                                                              \
        SB_COMPLEX_BODY(T, sb_complex_##name##_lanes, sb_cupy_parts(z));                           \
    }

#define SB_COMPLEX_OPERATOR(T, sign, name)                                                         \
    __device__ inline complex<T> operator sign(const complex<T> &z, const complex<T> &w)           \
    {                                                                                              \
        SB_COMPLEX_BODY(T, sb_complex_##name##_lanes, sb_cupy_parts(z), sb_cupy_parts(w));         \
    }
