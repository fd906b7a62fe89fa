/* NumPy's functions of one item that samebits has no kernel for. Each rounds at most as a few
   operations of IEEE 754 do. T is double, float or CuPy's float16, which NumPy computes with as a
   float. PTX does not say what becomes of a NaN's sign and payload, so those are set as bits. */

template <class T> struct sb_layout {
    typedef unsigned short word;
    typedef float real;
    enum { FRACTION_BITS = 10 };
};

template <> struct sb_layout<float> {
    typedef unsigned word;
    typedef float real;
    enum { FRACTION_BITS = 23 };
};

template <> struct sb_layout<double> {
    typedef unsigned long long word;
    typedef double real;
    enum { FRACTION_BITS = 52 };
};

template <class T> struct sb_item : sb_layout<T> {
    typedef typename sb_layout<T>::word word;
    static constexpr word SIGN = word(1) << (8 * sizeof(word) - 1);
    static constexpr word QUIET = word(1) << (sb_layout<T>::FRACTION_BITS - 1);
    static constexpr word QUIET_NAN = SIGN - QUIET;

    static __device__ word bits(T x)
    {
        word w;
        memcpy(&w, &x, sizeof w);
        return w;
    }

    /* The compiler would turn a change of the sign bit back into `neg` or `abs`. */
    static __device__ T from_bits(word w)
    {
        unsigned long long hidden = w;
        asm("" : "+l"(hidden));
        T x;
        memcpy(&x, &hidden, sizeof x);
        return x;
    }
};

template <class T> using sb_real = typename sb_layout<T>::real;

/* ---- Signs ---- */

template <class T> __device__ T sb_negative(T x)
{
    return sb_item<T>::from_bits(sb_item<T>::bits(x) ^ sb_item<T>::SIGN);
}

template <class T> __device__ complex<T> sb_negative(complex<T> z)
{
    return complex<T>(sb_negative(z.real()), sb_negative(z.imag()));
}

template <class T> __device__ T sb_conjugate(T x) { return x; }

template <class T> __device__ complex<T> sb_conjugate(complex<T> z)
{
    return complex<T>(z.real(), sb_negative(z.imag()));
}

template <class T> __device__ T sb_copysign(T x, T y)
{
    typedef sb_item<T> item;
    return item::from_bits((item::bits(x) & ~item::SIGN) | (item::bits(y) & item::SIGN));
}

/* ---- Results of arithmetic ---- */

/* Rounds it to T, and makes a NaN the positive quiet one. */
template <class T> __device__ T sb_settled(sb_real<T> x)
{
    return x != x ? sb_item<T>::from_bits(sb_item<T>::QUIET_NAN) : T(x);
}

/* A NaN wins, and -0 is below +0. */
template <class R> __device__ R sb_larger(R x, R y)
{
    return x != x || x > y || (x == y && signbit(y)) ? x : y;
}

template <class R> __device__ R sb_smaller(R x, R y) { return -sb_larger(-x, -y); }

/* It is exact. CUDA's fmodf is too, but its PTX has approximate steps. */
template <class R> __device__ R sb_fmod(R x, R y) { return R(fmod(double(x), double(y))); }

/* As Python's: the remainder has the sign of y. */
template <class R> __device__ R sb_remainder(R x, R y)
{
    R rest = sb_fmod(x, y);
    if (rest == 0)
        return copysign(R(0), y);
    return (rest < 0) != (y < 0) ? rest + y : rest;
}

template <class R> __device__ R sb_floor_divide(R x, R y)
{
    if (y == 0)
        return x / y;
    R rest = sb_fmod(x, y), quotient = (x - rest) / y;
    if (rest != 0 && (rest < 0) != (y < 0))
        quotient -= 1;
    if (quotient == 0)
        return copysign(R(0), x / y);
    R whole = floor(quotient); /* the division may have rounded it off a whole number */
    return quotient - whole > R(0.5) ? whole + 1 : whole;
}

/* ---- Casts ---- */

/* On x86-64, a NaN or a number that does not fit gives the least integer. */
template <class I> __device__ I sb_truncate(double x)
{
    const I least = I(1) << (8 * sizeof(I) - 1);
    return trunc(x) >= double(least) && x < -double(least) ? I(x) : least;
}

/* NumPy's casts there are built from those to 32 and 64 bits. */
template <class I> __device__ I sb_to_integer(double x)
{
    const bool is_unsigned = I(-1) > 0;
    const double top_bit = 0x1p63;
    if (sizeof(I) < sizeof(int) || (sizeof(I) == sizeof(int) && !is_unsigned))
        return I(sb_truncate<int>(x));
    if (is_unsigned && x >= top_bit)
        return I(sb_truncate<long long>(x - top_bit)) ^ I(1ULL << 63);
    return I(sb_truncate<long long>(x));
}

/* A NaN keeps its sign, and the top of its payload. */
template <class To, class From> __device__ To sb_to_float(From x)
{
    typedef sb_item<From> from;
    typedef sb_item<To> to;
    sb_real<From> value = x;
    if (value == value)
        return To(value);
    unsigned long long bits = from::bits(x);
    unsigned long long payload = bits << (64 - from::FRACTION_BITS) >> (64 - to::FRACTION_BITS);
    return to::from_bits((bits & from::SIGN ? to::SIGN : 0) | to::QUIET_NAN | payload);
}
