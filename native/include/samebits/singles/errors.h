/* The error bounds of the singles path. Those of one argument are not derived: each is a little
   above the largest error over all 2³² inputs, which `make exhaustive` measures. So are the bounds
   in the tables of cells. The two bounds for two arguments follow from those. */
#ifndef SAMEBITS_SINGLES_ERRORS_H
#define SAMEBITS_SINGLES_ERRORS_H

/* Relative to the leading term. */
#define SB_CBRT_32_ERROR 0x1.4p-39f
#define SB_EXP_32_ERROR 0x1.5p-36f
#define SB_EXP2_32_ERROR 0x1.5p-36f
#define SB_EXP10_32_ERROR 0x1.6p-36f
#define SB_SINH_32_ERROR 0x1.3p-35f
#define SB_COSH_32_ERROR 0x1.8p-36f
#define SB_SIGMOID_32_ERROR 0x1.4p-36f

/* Relative to the result, or to NEAR_ZERO·(eˣ + 1) if that is smaller. */
#define SB_EXPM1_32_NEAR_ZERO 0x1p-7f
#define SB_EXPM1_32_ERROR 0x1.5p-29f

/* Relative to the logarithm, or to its base's NEAR_ZERO if that is smaller. */
#define SB_LOG_32_NEAR_ZERO 0x1p-5f
#define SB_LOG2_32_NEAR_ZERO 0x1.7p-5f
#define SB_LOG10_32_NEAR_ZERO 0x1.8p-5f
#define SB_LOG_32_ERROR 0x1p-28f
#define SB_LOG2_32_ERROR 0x1.bp-29f
#define SB_LOG10_32_ERROR 0x1.cp-29f
#define SB_LOG1P_32_ERROR 0x1.7p-29f
#define SB_ASINH_32_ERROR 0x1.2p-28f
#define SB_ACOSH_32_ERROR 0x1.fp-29f
#define SB_ATANH_32_ERROR 0x1.2p-28f

/* pow, relative to the power's t. The result is below 1.02·t, which scales the logarithm's error.
   |z| < 87, so |z.lo| < 2^-16.7, and the z.lo²/2 that is left out is below 0.78·2^-34. The low part
   of the result is below 2^-13.7·t, and is rounded twice more: 0.16·2^-34. The roundings of z.lo
   and of its factor add 0.03·2^-34. */
#define SB_POW_32_LOG_ERROR (SB_LOG_32_ERROR * 0x1.08p0f)
#define SB_POW_32_ERROR (SB_EXP_32_ERROR + 0x1p-34f)

/* atan2, relative. A cell's bound holds at every float z, and covers one rounding of the low part.
   Adding slope·z.lo rounds it again, so that bound counts twice. |z.lo| < 2^-22.9·z, and the slope
   errs by less than 2^-11.2, since |t| < 1/29 and |c₃| ≤ 1/3. As z/atan z ≤ 4/π, that makes 2^-33.7
   of the angle. A supplement is at least π/2, and rounds a low part below 2^-11.1: 2^-35.7. */
#define SB_ATAN2_32_CELL_ERRORS 2.0f
#define SB_ATAN2_32_ERROR 0x1p-33f

#endif
