/* The instructions that a lane runs on its own registers, as the PTX manual defines them. */
#include <limits>

#include "narrow.hpp"

namespace
{

using u128 = unsigned __int128;

template <class T> constexpr u32 BITS = 8 * sizeof(T);
template <class T> using Unsigned = std::make_unsigned_t<T>;
template <class T> using Widest = std::conditional_t<std::is_signed_v<T>, __int128, u128>;
template <class T> using Long = std::conditional_t<std::is_signed_v<T>, s64, u64>;

template <class T> T high_product(T a, T b) { return T(Widest<T>(a) * b >> BITS<T>); }

template <class T> T carried(u128 sum, u64 &carry)
{
    carry = sum >> BITS<T> & 1;
    return T(sum);
}

/* To or from a signed integer too, since only the low bits count. */
void add_moves(Definer define)
{
    define("mov", [](u64 a) { return a; });
    define("selp", [](u64 a, u64 b, bool p) { return p ? a : b; });
}

void add_logic(Definer define)
{
    define("and", [](u64 a, u64 b) { return a & b; });
    define("or", [](u64 a, u64 b) { return a | b; });
    define("xor", [](u64 a, u64 b) { return a ^ b; });
    define("not", [](u64 a) { return ~a; });
}

void add_predicates(Definer define)
{
    define("mov", [](bool a) { return a; });
    define("and", [](bool a, bool b) { return a && b; });
    define("or", [](bool a, bool b) { return a || b; });
    define("xor", [](bool a, bool b) { return a != b; });
    define("not", [](bool a) { return !a; });
}

template <class T> void add_comparisons(Definer define)
{
    define("setp.eq", [](T a, T b) { return a == b; });
    define("setp.ne", [](T a, T b) { return a < b || a > b; });
    define("setp.lt", [](T a, T b) { return a < b; });
    define("setp.le", [](T a, T b) { return a <= b; });
    define("setp.gt", [](T a, T b) { return a > b; });
    define("setp.ge", [](T a, T b) { return a >= b; });
}

template <class T> T shifted_right(T a, u32 n) { return T(Widest<T>(a) >> std::min(n, BITS<T>)); }

template <class T> T field_of(T a, u8 start, u8 length)
{
    u32 kept = std::min<u32>(length, BITS<T>);
    Widest<T> field = shifted_right(a, start);
    return kept ? T(Widest<T>(u128(field) << (128 - kept)) >> (128 - kept)) : 0;
}

template <class T> T with_field(T field, T a, u8 start, u8 length)
{
    if (start >= BITS<T>)
        return a;
    T mask = T(((u128{1} << std::min<u32>(length, BITS<T>)) - 1) << start);
    return (a & ~mask) | (field << start & mask);
}

template <class T> u32 leading_zeros(T a)
{
    return a ? __builtin_clzll(a) - 64 + BITS<T> : BITS<T>;
}

template <class T> T reversed(T a)
{
    T result = 0;
    for (u32 i = 0; i < BITS<T>; i++)
        result = result << 1 | (a >> i & 1);
    return result;
}

template <class T> void add_bits(Definer define)
{
    add_moves(define);
    add_logic(define);
    define("setp.eq", [](T a, T b) { return a == b; });
    define("setp.ne", [](T a, T b) { return a != b; });
    define("shl", [](T a, u32 n) { return n < BITS<T> ? T(a << n) : T(0); });
    define("shr", [](T a, u32 n) { return shifted_right(a, n); });
    if constexpr (BITS<T> >= 32) {
        define("clz", [](T a) { return leading_zeros(a); });
        define("popc", [](T a) { return __builtin_popcountll(a); });
        define("brev", [](T a) { return reversed(a); });
        define("bfi", [](T field, T a, u8 start, u8 n) { return with_field(field, a, start, n); });
    }
}

u64 joined(u32 low, u32 high) { return u64(high) << 32 | low; }

u32 permuted(u32 a, u32 b, u32 selectors)
{
    u32 result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        s8 byte = s8(joined(a, b) >> 8 * (selectors & 7));
        result |= u32(u8(selectors & 8 ? byte >> 7 : byte)) << 8 * i;
    }
    return result;
}

void add_pairs_of_words(Definer define)
{
    define("prmt", [](u32 a, u32 b, u32 selectors) { return permuted(a, b, selectors); });
    define("shf.l.wrap", [](u32 a, u32 b, u32 n) { return joined(a, b) << n % 32 >> 32; });
    define("shf.r.wrap", [](u32 a, u32 b, u32 n) { return joined(a, b) >> n % 32; });
    define("shf.l.clamp",
           [](u32 a, u32 b, u32 n) { return joined(a, b) << std::min(n, 32U) >> 32; });
    define("shf.r.clamp", [](u32 a, u32 b, u32 n) { return joined(a, b) >> std::min(n, 32U); });
}

/* The assembler adds the carry as a last operand. */
template <class T> void add_carries(Definer define)
{
    define("add.cc", [](T a, T b, u64 &c) { return carried<T>(u128(a) + b, c); });
    define("sub.cc", [](T a, T b, u64 &c) { return carried<T>(u128(a) - b, c); });
    define("addc.cc", [](T a, T b, u64 &c) { return carried<T>(u128(a) + b + c, c); });
    define("subc.cc", [](T a, T b, u64 &c) { return carried<T>(u128(a) - b - c, c); });
    define("mad.lo.cc", [](T a, T b, T x, u64 &c) { return carried<T>(u128(T(a * b)) + x, c); });
    define("madc.lo.cc",
           [](T a, T b, T x, u64 &c) { return carried<T>(u128(T(a * b)) + x + c, c); });
    define("addc", [](T a, T b, T c) { return T(a + b + c); });
    define("subc", [](T a, T b, T c) { return T(a - b - c); });
    if (define.type[0] == 's')
        return;
    define("mad.hi.cc",
           [](T a, T b, T x, u64 &c) { return carried<T>(u128(high_product(a, b)) + x, c); });
    define("madc.hi.cc",
           [](T a, T b, T x, u64 &c) { return carried<T>(u128(high_product(a, b)) + x + c, c); });
    define("madc.hi", [](T a, T b, T x, T c) { return T(high_product(a, b) + x + c); });
}

template <class T> void add_integers(Definer define)
{
    add_moves(define);
    add_comparisons<T>(define);
    define("add", [](u64 a, u64 b) { return T(a + b); });
    define("sub", [](u64 a, u64 b) { return T(a - b); });
    define("mul.lo", [](u64 a, u64 b) { return T(a * b); });
    define("mad.lo", [](u64 a, u64 b, u64 c) { return T(a * b + c); });
    define("mul.hi", [](T a, T b) { return high_product(a, b); });
    define("mad.hi", [](T a, T b, u64 c) { return T(high_product(a, b) + c); });
    define("min", [](T a, T b) { return std::min(a, b); });
    define("max", [](T a, T b) { return std::max(a, b); });
    define("shr", [](T a, u32 n) { return shifted_right(a, n); });
    /* A card gives some value for a zero divisor, and does not trap. */
    define("div", [](T a, T b) { return b == 0 ? T(POISON) : T(Widest<T>(a) / b); });
    define("rem", [](T a, T b) { return b == 0 ? T(POISON) : T(Widest<T>(a) % b); });
    if constexpr (std::is_signed_v<T>) {
        define("neg", [](u64 a) { return T(-a); });
        define("abs", [](T a) { return T(a < 0 ? -u64(a) : a); });
    } else {
        define("bfind", [](T a) { return BITS<T> - 1 - leading_zeros(a); });
        define("bfind.shiftamt", [](T a) { return a ? leading_zeros(a) : ~0U; });
    }
    if constexpr (BITS<T> <= 32) {
        define("mul.wide", [](T a, T b) { return Long<T>(a) * b; });
        define("mad.wide", [](T a, T b, u64 c) { return Long<T>(a) * b + c; });
    }
    if constexpr (BITS<T> >= 32) {
        define("bfe", [](T a, u8 start, u8 length) { return field_of(a, start, length); });
        add_carries<Unsigned<T>>(define);
    }
}

/* A NaN loses, and -0 is less than +0. */
template <class T> T least(T a, T b)
{
    return b != b || a < b || (a == b && std::signbit(a)) ? a : b;
}

/* An approximation may differ from card to card. This one is often not the nearest number. */
float roughly(double x)
{
    float nearest = float(x);
    bool is_too_large = std::isfinite(nearest) && std::fabs(nearest) > std::fabs(x);
    return is_too_large ? std::nextafter(nearest, 0.0f) : nearest;
}

double upper_word(double x) { return bits_as<double>(bits_as<u64>(x) >> 32 << 32); }

void add_approximations(Operations &operations)
{
    Definer define{operations, "f32"};
    define("div.approx", [](float a, float b) { return roughly(double(a) / b); });
    define("div.full", [](float a, float b) { return roughly(double(a) / b); });
    define("rcp.approx", [](float a) { return roughly(1.0 / a); });
    define("sqrt.approx", [](float a) { return roughly(std::sqrt(double(a))); });
    define("rsqrt.approx", [](float a) { return roughly(1 / std::sqrt(double(a))); });
    define("ex2.approx", [](float a) { return roughly(std::exp2(double(a))); });
    define("lg2.approx", [](float a) { return roughly(std::log2(double(a))); });
    define("sin.approx", [](float a) { return roughly(std::sin(double(a))); });
    define("cos.approx", [](float a) { return roughly(std::cos(double(a))); });
    define("tanh.approx", [](float a) { return roughly(std::tanh(double(a))); });
    define.type = "f64";
    define("rcp.approx", [](double a) { return upper_word(1 / upper_word(a)); });
    define("rsqrt.approx", [](double a) { return 1 / std::sqrt(a); });
}

template <class T> void add_floats(Definer define)
{
    using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    constexpr Bits SIGN = Bits{1} << (BITS<T> - 1);
    add_moves(define);
    add_comparisons<T>(define);
    define("setp.equ", [](T a, T b) { return !(a < b || a > b); });
    define("setp.neu", [](T a, T b) { return a != b; });
    define("setp.ltu", [](T a, T b) { return !(a >= b); });
    define("setp.leu", [](T a, T b) { return !(a > b); });
    define("setp.gtu", [](T a, T b) { return !(a <= b); });
    define("setp.geu", [](T a, T b) { return !(a < b); });
    define("setp.num", [](T a, T b) { return !std::isunordered(a, b); });
    define("setp.nan", [](T a, T b) { return std::isunordered(a, b); });
    define("testp.finite", [](T a) { return std::isfinite(a); });
    define("testp.infinite", [](T a) { return std::isinf(a); });
    define("testp.notanumber", [](T a) { return std::isnan(a); });
    define("add", [](T a, T b) { return a + b; });
    define("sub", [](T a, T b) { return a - b; });
    define("mul", [](T a, T b) { return a * b; });
    define("div", [](T a, T b) { return a / b; });
    define("fma", [](T a, T b, T c) { return std::fma(a, b, c); });
    define("rcp", [](T a) { return 1 / a; });
    define("sqrt", [](T a) { return std::sqrt(a); });
    define("neg", [](T a) { return -a; });
    define("abs", [](T a) { return std::fabs(a); });
    define("min", [](T a, T b) { return least(a, b); });
    define("max", [](T a, T b) { return -least(-a, -b); });
    define("copysign", [](Bits sign, Bits size) { return (sign & SIGN) | (size & ~SIGN); });
}

template <class To> To clamped(double x)
{
    using Limits = std::numeric_limits<To>;
    if (x != x)
        return BITS<To> == 64 ? To(u64{1} << 63) : 0;
    return x <= double(Limits::min())   ? Limits::min()
           : x >= double(Limits::max()) ? Limits::max()
                                        : To(x);
}

/* The assembler makes rounding modes of .rni, .rzi and so on, and leaves ".integral". */
template <class From> void add_conversions_from_a_float(Definer define)
{
    define("cvt.f64", [](From a) { return double(a); });
    define("cvt.f32", [](From a) { return float(a); });
    define("cvt.f16", [](From a) { return Half::rounded(a); });
    define("cvt.bf16", [](From a) { return Brain::rounded(a); });
    define(("cvt.integral." + define.type).c_str(), [](From a) { return std::rint(a); });
    define("cvt.integral.s16", [](From a) { return clamped<s16>(std::rint(a)); });
    define("cvt.integral.u16", [](From a) { return clamped<u16>(std::rint(a)); });
    define("cvt.integral.s32", [](From a) { return clamped<s32>(std::rint(a)); });
    define("cvt.integral.u32", [](From a) { return clamped<u32>(std::rint(a)); });
    define("cvt.integral.s64", [](From a) { return clamped<s64>(std::rint(a)); });
    define("cvt.integral.u64", [](From a) { return clamped<u64>(std::rint(a)); });
}

template <class From> void add_conversions_from_an_integer(Definer define)
{
    define("cvt.s8", [](From a) { return s8(a); });
    define("cvt.u8", [](From a) { return u8(a); });
    define("cvt.s16", [](From a) { return s16(a); });
    define("cvt.u16", [](From a) { return u16(a); });
    define("cvt.s32", [](From a) { return s32(a); });
    define("cvt.u32", [](From a) { return u32(a); });
    define("cvt.s64", [](From a) { return s64(a); });
    define("cvt.u64", [](From a) { return u64(a); });
    define("cvt.f32", [](From a) { return float(a); });
    define("cvt.f64", [](From a) { return double(a); });
    if constexpr (BITS<From> <= 32) { /* a double holds it */
        define("cvt.f16", [](From a) { return Half::rounded(a); });
        define("cvt.bf16", [](From a) { return Brain::rounded(a); });
    }
}

/* Rounding to a double first changes no sum or product of such short numbers. */
template <class F> void add_narrow_floats(Definer define)
{
    define("cvt.f32", [](u16 a) { return float(F::widened(a)); });
    define("cvt.f64", [](u16 a) { return F::widened(a); });
    define("add", [](u16 a, u16 b) { return F::rounded(F::widened(a) + F::widened(b)); });
    define("sub", [](u16 a, u16 b) { return F::rounded(F::widened(a) - F::widened(b)); });
    define("mul", [](u16 a, u16 b) { return F::rounded(F::widened(a) * F::widened(b)); });
}

/* mov with a vector on one side. The whole is the first operand. */
template <class T> void pack(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    u32 bits = BITS<T> / instruction.width;
    for (u32 lane : Each{lanes}) {
        T whole = 0;
        for (int i = 0; i < instruction.width; i++)
            whole =
                with_field(T(warp.row(instruction.operands[i + 1])[lane]), whole, i * bits, bits);
        warp.row(instruction.operands[0])[lane] = whole;
    }
}

template <class T> void unpack(Warp &warp, const Instruction &instruction, Lanes lanes)
{
    u32 bits = BITS<T> / instruction.width;
    for (u32 lane : Each{lanes}) {
        T whole = T(warp.row(instruction.operands[0])[lane]);
        for (int i = 0; i < instruction.width; i++)
            warp.row(instruction.operands[i + 1])[lane] = whole >> i * bits;
    }
}

template <class T> void add_width(Operations &operations)
{
    using Signed = std::make_signed_t<T>;
    std::string bits = std::to_string(BITS<T>);
    add_conversions_from_an_integer<T>({operations, "u" + bits});
    add_conversions_from_an_integer<Signed>({operations, "s" + bits});
    if constexpr (BITS<T> > 8) {
        add_integers<T>({operations, "u" + bits});
        add_integers<Signed>({operations, "s" + bits});
        add_bits<T>({operations, "b" + bits});
        operations.push_back({"pack.b" + bits, pack<T>});
        operations.push_back({"unpack.b" + bits, unpack<T>});
    }
}

} // namespace

void add_arithmetic(Operations &operations)
{
    add_predicates({operations, "pred"});
    add_width<u8>(operations);
    add_width<u16>(operations);
    add_width<u32>(operations);
    add_width<u64>(operations);
    add_pairs_of_words({operations, "b32"});
    add_floats<float>({operations, "f32"});
    add_floats<double>({operations, "f64"});
    add_conversions_from_a_float<float>({operations, "f32"});
    add_conversions_from_a_float<double>({operations, "f64"});
    add_narrow_floats<Half>({operations, "f16"});
    add_narrow_floats<Brain>({operations, "bf16"});
    add_approximations(operations);
}
