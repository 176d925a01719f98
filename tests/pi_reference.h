#ifndef PI_REFERENCE_H
#define PI_REFERENCE_H

#include <stdint.h>

#include <mpfr.h>

/* The nine digits from a position on, by way of all the digits before them. */
static inline uint32_t reference_digits(uint64_t position)
{
    mpfr_t pi, scale;
    mpfr_inits2((mpfr_prec_t)(3.33 * (double)position) + 200, pi, scale, (mpfr_ptr) nullptr);
    mpfr_const_pi(pi, MPFR_RNDN);
    mpfr_ui_pow_ui(scale, 10, position - 1, MPFR_RNDN);
    mpfr_mul(pi, pi, scale, MPFR_RNDN);
    mpfr_frac(pi, pi, MPFR_RNDN);
    mpfr_mul_ui(pi, pi, 1000000000, MPFR_RNDN);
    uint32_t digits = (uint32_t)mpfr_get_ui(pi, MPFR_RNDD);
    mpfr_clears(pi, scale, (mpfr_ptr) nullptr);
    mpfr_free_cache();
    return digits;
}

#endif
