#line 2 "kernels/pi/pi.cu"
/*
 * The fractional part of 10^d pi, as a sum of fractions with 32-bit denominators. docs/pi.md
 * derives it. With K terms in all, of which the last N are weighted,
 *
 *     pi ~ sum over i < K of (-1)^i 4 w(i) / (2i + 1),
 *     w(K - 1 - r) = (C(N, 0) + ... + C(N, r)) / 2^N for r < N, and w = 1 before that.
 *
 * plain_terms adds the terms of weight 1. A weighted term splits into one partial fraction for each
 * prime of its denominator: small_primes adds those of the primes up to sqrt(2K), and large_primes
 * that of the one larger prime that a denominator can have.
 */
typedef unsigned int u32;
typedef unsigned long long u64;

/* Block b belongs to part b % PI_PARTS, so that parts cost alike. This is the job's next block. */
__device__ u32 block_of(job work)
{
    return blockIdx.x / work.part_count * PI_PARTS + work.first_part + blockIdx.x % work.part_count;
}

/* ---- Montgomery arithmetic: the "form" of x is x 2^32 modulo an odd number ---- */

typedef struct {
    u32 value;
    u32 inverse; /* modulo 2^32 */
    u32 one;     /* the form of 1 */
} modulus;

__device__ modulus modulus_of(u32 value)
{
    modulus m;
    m.value = value;
    m.inverse = (3 * value) ^ 2; /* five right bits, which each Newton step doubles */
    m.inverse *= 2 - value * m.inverse;
    m.inverse *= 2 - value * m.inverse;
    m.inverse *= 2 - value * m.inverse;
    m.one = (0 - value) % value;
    return m;
}

__device__ u32 subtract(modulus m, u32 a, u32 b)
{
    return a < b ? a - b + m.value : a - b;
}

__device__ u32 add(modulus m, u32 a, u32 b)
{
    return subtract(m, a, m.value - b);
}

/* a b / 2^32, so a form times a form is a form, and a form times a plain number is plain. */
__device__ u32 multiply(modulus m, u32 reduced, u32 any)
{
    u64 product = (u64)reduced * any;
    u64 multiple = (u64)((u32)product * m.inverse) * m.value;
    return subtract(m, (u32)(product >> 32), (u32)(multiple >> 32));
}

/* x / 2^32, at most x / 2^32 above the modulus. The plan leaves room for that. */
__device__ u32 reduce_loosely(modulus m, u64 x)
{
    return (u32)((x + (u64)((u32)x * (0 - m.inverse)) * m.value) >> 32);
}

/* The mask shows the library that loops over the bits are short, and need no way to pause. */
#define TOP_BIT(x) ((31 - __clz((x) | 1)) & 31)

/* The form of 2^twos 5^fives. */
__device__ u32 power(modulus m, u32 twos, u32 fives)
{
    u32 x = m.one;
    for (int bit = TOP_BIT(twos | fives); bit >= 0; bit--) {
        x = multiply(m, x, x);
        if (twos >> bit & 1)
            x = add(m, x, x);
        if (fives >> bit & 1) {
            u32 twice = add(m, x, x);
            x = add(m, add(m, twice, twice), x);
        }
    }
    return x;
}

/* The form of a / b modulo a power of prime, by Euler's theorem. Neither need be reduced. */
__device__ u32 divide(modulus m, u32 prime, u32 a, u32 b)
{
    u32 exponent = m.value - m.value / prime - 1;
    u32 x = m.one;
    for (int bit = TOP_BIT(exponent); bit >= 0; bit--) {
        x = multiply(m, x, x);
        if (exponent >> bit & 1)
            x = multiply(m, x, b);
    }
    return multiply(m, x, a);
}

/* ---- Sums modulo 1, in PI_WORDS words of 32 bits ---- */

/*
 * Adds n / m rounded down, given the remainder n 2^(32 PI_WORDS) mod m. The quotients of Montgomery
 * reduction are that fraction's words, lowest first, so nothing is divided.
 */
__device__ void add_fraction(u64 *columns, modulus m, u32 remainder)
{
    for (int word = 0; word < PI_WORDS; word++) {
        columns[word] += remainder * (0 - m.inverse);
        remainder = reduce_loosely(m, remainder);
    }
}

/* Each carry is taken by the addition that caused it, so the order of threads does not matter. */
__device__ void publish(u32 *sums, const u64 *columns)
{
    u64 carry = 0;
    for (int word = 0; word < PI_WORDS; word++) {
        carry += columns[word];
        u32 before = atomicAdd(&sums[word * THREADS + threadIdx.x], (u32)carry);
        carry = (carry + before) >> 32;
    }
}

/* Publishes 4 10^d / 2^N times numerator / m. */
__device__ void publish_weighted(u32 *sums, job work, modulus m, u32 numerator)
{
    u64 columns[PI_WORDS] = {0};
    u32 scale = power(m, work.exponent + 2 - work.weighted + 32 * PI_WORDS, work.exponent);
    add_fraction(columns, m, multiply(m, scale, numerator));
    publish(sums, columns);
}

__device__ u32 with_sign(modulus m, u32 x, u32 term)
{
    return term % 2 ? subtract(m, 0, x) : x;
}

/* ---- The terms of weight 1 ---- */

__global__ void plain_terms(u32 *sums, job work)
{
    u64 columns[PI_WORDS] = {0};
    u32 first = block_of(work) * THREADS * TERMS_PER_THREAD;
    u32 end = min(first + THREADS * TERMS_PER_THREAD, work.terms - work.weighted);
    for (u32 term = first + threadIdx.x; term < end; term += THREADS) {
        modulus m = modulus_of(2 * term + 1);
        /* Being a form supplies one of the factors 2^32. */
        u32 remainder = power(m, work.exponent + 2 + 32 * (PI_WORDS - 1), work.exponent);
        add_fraction(columns, m, with_sign(m, remainder, term));
    }
    publish(sums, columns);
}

/* ---- Weighted terms, small primes ---- */

/* No odd prime goes into 32 bits more often. Like TOP_BIT's mask, it marks loops as short. */
#define MOST_FACTORS 20

/* Divides *x, which is not zero, by the prime as often as it goes. Returns that power. */
__device__ u32 take_out(u32 *x, small_prime p)
{
    u32 taken = 1;
#pragma unroll 1
    for (int i = 0; i < MOST_FACTORS && *x * p.inverse <= p.largest_quotient; i++) {
        *x *= p.inverse;
        taken *= p.value;
    }
    return taken;
}

/* The power of a prime in C(n, r): one factor for each borrow of n - r in that base (Kummer). */
__device__ u32 power_in_binomial(u32 prime, u32 n, u32 r)
{
    u32 found = 1;
    u64 place = prime;
#pragma unroll 1
    for (int i = 0; i < MOST_FACTORS && place <= n; i++, place *= prime)
        if (r % (u32)place > n % (u32)place)
            found *= prime;
    return found;
}

/*
 * What a run of r adds, in units of its first C(N, r) without the prime. Such runs are independent,
 * and join by join_runs.
 */
typedef struct {
    u32 growth;    /* the form of the next run's unit */
    u32 binomials; /* their sum */
    u32 factors;   /* the form of the sum of the partial fractions' factors */
    u32 numerator; /* the sum of each factor times the run's binomials up to it */
} run;

__device__ run sum_run(job work, small_prime p, modulus m, u32 first, u32 end)
{
    run result = {0, 0, 0, 0};
    u32 held = power_in_binomial(p.value, work.weighted, first);
    u32 unit = 1, sum = 0, denominator = 1;
    for (u32 r = first; r < end; r++) {
        sum = add(m, sum, multiply(m, unit, held));
        u32 term = work.terms - 1 - r;
        u32 cofactor = 2 * term + 1;
        u32 taken = take_out(&cofactor, p);
        if (taken > 1) {
            u32 factor = with_sign(m, divide(m, p.value, m.value / taken, cofactor), term);
            u32 binomials = divide(m, p.value, sum, denominator);
            result.factors = add(m, result.factors, factor);
            result.numerator = add(m, result.numerator, multiply(m, factor, binomials));
        }
        u32 up = work.weighted - r, down = r + 1;
        u32 gained = take_out(&up, p), lost = take_out(&down, p);
        if (gained != lost)
            held = (u32)((u64)held * gained / lost);
        unit = multiply(m, unit, up);
        sum = multiply(m, sum, down);
        denominator = multiply(m, denominator, down);
    }
    result.growth = divide(m, p.value, unit, denominator);
    result.binomials = divide(m, p.value, sum, denominator);
    return result;
}

__device__ u32 join_runs(modulus m, const run *runs)
{
    u32 unit = m.one, binomials = 0, numerator = 0;
    for (int i = 0; i < THREADS; i++) {
        numerator = add(m, numerator, multiply(m, runs[i].factors, binomials));
        numerator = add(m, numerator, multiply(m, unit, runs[i].numerator));
        binomials = add(m, binomials, multiply(m, unit, runs[i].binomials));
        unit = multiply(m, unit, runs[i].growth);
    }
    return numerator;
}

/* A block walks the row of binomials once, modulo its prime's highest power, for all the terms. */
__global__ void small_primes(u32 *sums, job work, const small_prime *primes)
{
    __shared__ run runs[THREADS];
    small_prime p = primes[block_of(work)];
    u32 highest = p.value;
    while ((u64)highest * p.value < 2 * (u64)work.terms)
        highest *= p.value;
    modulus m = modulus_of(highest);

    u32 length = (work.weighted + THREADS - 1) / THREADS;
    u32 first = min(threadIdx.x * length, work.weighted);
    runs[threadIdx.x] = sum_run(work, p, m, first, min(first + length, work.weighted));
    __syncthreads();
    if (threadIdx.x == 0)
        publish_weighted(sums, work, m, join_runs(m, runs));
}

/* ---- Weighted terms, large primes ---- */

/* A row of binomials is symmetric, so its first count entries are summed from the nearer end. */
__device__ u32 steps_to_sum(u32 n, u32 count)
{
    return count > n ? 0 : min(count, n + 1 - count);
}

/* The form of C(n, 0) + ... + C(n, count - 1), for n below the prime m. Nearly all the work. */
__device__ u32 sum_binomials(modulus m, u32 n, u32 count)
{
    /* Horner's rule on 1 + n/1 (1 + (n-1)/2 (1 + ...)), as one fraction. */
    u32 steps = steps_to_sum(n, count);
    u32 numerator = 0, denominator = 1;
    for (u32 j = 0; j < steps; j++) {
        u64 scaled = (u64)denominator * (steps - j);
        numerator = reduce_loosely(m, (u64)numerator * (n + 1 - steps + j) + scaled);
        denominator = reduce_loosely(m, scaled);
    }
    u32 sum = divide(m, m.value, numerator, denominator);
    return steps == count ? sum : subtract(m, power(m, n, 0), sum);
}

/* The form of C(n, 0) + ... + C(n, r) for n below the prime's square, by Lucas's theorem. */
__device__ u32 sum_row(modulus m, u32 n, u32 r)
{
    u32 n_high = n / m.value, n_low = n % m.value;
    u32 r_high = r / m.value, r_low = r % m.value;
    u32 before = sum_binomials(m, n_high, r_high);
    u32 last = subtract(m, sum_binomials(m, n_high, r_high + 1), before);
    return add(m, multiply(m, before, power(m, n_low, 0)),
               multiply(m, last, sum_binomials(m, n_low, r_low + 1)));
}

/* The middle of the row costs most, so it goes first. */
__device__ u32 outward(u32 n, u32 index)
{
    return index % 2 ? n / 2 - 1 - index / 2 : n / 2 + index / 2;
}

/* The prime above sqrt(2K) in a term's denominator, or 1. */
__device__ u32 large_prime(job work, const small_prime *primes, u32 term)
{
    u32 rest = 2 * term + 1;
    for (u32 i = 0; i < work.prime_count; i++)
        take_out(&rest, primes[i]);
    return rest;
}

/* A thread a term. Their costs differ widely, so the block sorts them to fill whole warps. */
__global__ void large_primes(u32 *sums, job work, const small_prime *primes)
{
    __shared__ u32 costs[THREADS], sorted_r[THREADS], sorted_prime[THREADS];
    u32 n = work.weighted;
    u32 index = block_of(work) * THREADS + threadIdx.x;
    u32 r = index < n ? outward(n, index) : 0;
    u32 prime = index < n ? large_prime(work, primes, work.terms - 1 - r) : 1;
    u32 cost = steps_to_sum(n % prime, r % prime + 1);
    costs[threadIdx.x] = cost;
    __syncthreads();

    u32 rank = 0;
    for (u32 i = 0; i < THREADS; i++)
        rank += costs[i] > cost || (costs[i] == cost && i < threadIdx.x);
    sorted_r[rank] = r;
    sorted_prime[rank] = prime;
    __syncthreads();

    r = sorted_r[threadIdx.x];
    prime = sorted_prime[threadIdx.x];
    if (prime > 1) {
        modulus m = modulus_of(prime);
        u32 term = work.terms - 1 - r;
        u32 share = divide(m, prime, sum_row(m, n, r), (2 * term + 1) / prime);
        /* A form over a plain number is a form twice over. */
        publish_weighted(sums, work, m, with_sign(m, multiply(m, multiply(m, share, 1), 1), term));
    }
}
