/* What the host and the kernels of pi must agree on. */
#ifndef PC_PI_LAYOUT_H
#define PC_PI_LAYOUT_H

enum { THREADS = 256, TERMS_PER_THREAD = 128 };

enum {
    PI_PARTS = 256, /* of about equal cost */
    PI_WORDS = 3,   /* of 32 bits, in a sum */
};

typedef struct job {
    unsigned exponent; /* d */
    unsigned terms;    /* K */
    unsigned weighted; /* N */
    unsigned prime_count;
    unsigned first_part;
    unsigned part_count;
} job;

typedef struct small_prime {
    unsigned value;
    unsigned inverse; /* modulo 2^32 */
    unsigned largest_quotient;
} small_prime;

#endif
