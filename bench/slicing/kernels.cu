/*
 * Kernels as people write them, one to a section. All take the same arguments: a and b hold numbers
 * in [0, 1). They keep to what a few macros turn into OpenCL C, for the plain launch.
 */

/* ---- add ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a[i] + b[i];
}

/* ---- recurrence ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = a[i];
    for (int turn = 0; turn < m; turn++)
        x = x * 0.9999f + 0.25f;
    out[i] = x;
}

/* ---- cliff ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int turns = blockIdx.x < gridDim.x - gridDim.x / 64 ? 1 : m;
    float x = a[i];
    for (int turn = 0; turn < turns; turn++)
        x = x * 0.9999f + 0.25f;
    out[i] = x;
}

/* ---- loopless-cliff ---- */
#define FOUR(step) step step step step
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = a[i];
    if (blockIdx.x >= gridDim.x - gridDim.x / 4) {
        FOUR(FOUR(FOUR(FOUR(x = sin(x) + 0.5f;))))
    }
    out[i] = x;
}

/* ---- gravity ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    __shared__ float xs[256], ys[256], masses[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = a[i], y = b[i], pull_x = 0, pull_y = 0;
    for (int base = 0; base < m; base += 256) {
        xs[threadIdx.x] = a[base + threadIdx.x];
        ys[threadIdx.x] = b[base + threadIdx.x];
        masses[threadIdx.x] = a[m + base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 256; j++) {
            float dx = xs[j] - x, dy = ys[j] - y;
            float nearness = rsqrt(dx * dx + dy * dy + 0.01f);
            float weight = masses[j] * nearness * nearness * nearness;
            pull_x += dx * weight;
            pull_y += dy * weight;
        }
        __syncthreads();
    }
    out[i] = pull_x + pull_y;
}

/* ---- mandelbrot ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float real = 2.5f * column / n - 2, imaginary = 2.5f * row / n - 1.25f, x = 0, y = 0;
    int turns = 0;
    while (x * x + y * y <= 4 && turns < m) {
        float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
        turns++;
    }
    out[row * n + column] = turns;
}

/* ---- collatz ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
    size_t value = (size_t)i + 1;
    while (value != 1) {
        value = value % 2 ? 3 * value + 1 : value / 2;
        steps++;
    }
    out[i] = steps;
}

/* ---- decay ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = 1 + a[i], speed = 0, dose = 0;
    while (x > 0.5f) {
        speed = speed * 0.5f + x / 65536;
        x -= speed;
        dose += x * speed;
    }
    out[i] = dose;
}

/* ---- tiled-product ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    __shared__ float left[16][16], right[16][16];
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int base = 0; base < n; base += 16) {
        left[threadIdx.y][threadIdx.x] = a[row * n + base + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(base + threadIdx.y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

/* ---- naive-product ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    out[row * n + column] = sum;
}

/* ---- dot-product ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    __shared__ float sums[256];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    sums[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned span = blockDim.x / 2; span > 0; span /= 2) {
        if (threadIdx.x < span)
            sums[threadIdx.x] += sums[threadIdx.x + span];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

/* ---- transpose ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    __shared__ float tile[32][33];
    for (int j = 0; j < 32; j += 8)
        tile[threadIdx.y + j][threadIdx.x] =
            a[(blockIdx.y * 32 + threadIdx.y + j) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 32; j += 8)
        out[(blockIdx.x * 32 + threadIdx.y + j) * n + blockIdx.y * 32 + threadIdx.x] =
            tile[threadIdx.x][threadIdx.y + j];
}

/* ---- stencil ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int at = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[at] = 0.25f * (a[at - 1] + a[at + 1] + a[at - n] + a[at + n]);
}

/* ---- blur ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n - m || y >= n - m)
        return;
    float sum = 0;
    for (int dy = 0; dy < m; dy++)
        for (int dx = 0; dx < m; dx++)
            sum += a[(y + dy) * n + x + dx] * b[dy * m + dx];
    out[y * n + x] = sum;
}

/* ---- histogram ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int pass = 0; pass < m; pass++)
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
            atomicAdd(&bins[(int)(a[i] * 256)], 1);
    __syncthreads();
    out[blockIdx.x * 256 + threadIdx.x] = bins[threadIdx.x];
}

/* ---- random-walk ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, at = i;
    for (int step = 0; step < m; step++)
        at = ((unsigned)(a[at] * 16777216) * 97 + i * 2654435761u + step) & (n - 1);
    out[i] = at;
}

/* ---- monte-carlo ---- */
__device__ unsigned scramble(unsigned state)
{
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ state << 5;
}

__device__ float path(unsigned state, float price, int days)
{
    for (int day = 0; day < days; day++) {
        state = scramble(state);
        price *= exp(((int)state >> 8) * 1e-9f);
    }
    return fmax(price - 1.5f, 0.0f);
}

__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int trial = 0; trial < m; trial++)
        sum += path(scramble(i * m + trial + 1), 1 + a[i], m / 2);
    out[i] = sum / m;
}

/* ---- sort ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    float sorted[128];
    for (int i = 0; i < m; i++) {
        float next = a[first + i * 1024];
        int at = i;
        while (at > 0 && sorted[at - 1] > next) {
            sorted[at] = sorted[at - 1];
            at--;
        }
        sorted[at] = next;
    }
    out[first] = sorted[m / 2];
}

/* ---- hash ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    size_t i = ((size_t)blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    unsigned hash = (unsigned)i * 2654435761u;
    if (i < n)
        out[i] = hash >> 8;
    else if (hash * (hash >> 15) == m)
        out[n] = 1;
}

/* ---- sparse-product ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int start = row * m, end = start + 1 + (int)(a[row] * a[row] * (m - 1));
    float sum = 0;
    for (int entry = start; entry < end; entry++)
        sum += a[entry] * a[(int)(b[entry] * n)];
    out[row] = sum;
}

/* ---- k-means ---- */
#define DIMENSIONS 8
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, nearest = 0;
    float point[DIMENSIONS], least = 1e30f;
    for (int d = 0; d < DIMENSIONS; d++)
        point[d] = a[d * n + i];
    for (int centre = 0; centre < m; centre++) {
        float distance = 0;
        for (int d = 0; d < DIMENSIONS; d++) {
            float gap = point[d] - b[centre * DIMENSIONS + d];
            distance += gap * gap;
        }
        if (distance < least) {
            least = distance;
            nearest = centre;
        }
    }
    out[i] = nearest;
}

/* ---- unrolled-rounds ---- */
#define MIX(p, q, r, bits) (s[p] += s[q], s[r] ^= s[p], s[r] = s[r] << bits | s[r] >> (32 - bits))
#define QUARTER(p, q, r, t) (MIX(p, q, t, 16), MIX(r, t, q, 12), MIX(p, q, t, 8), MIX(r, t, q, 7))
#define COLUMN(i) QUARTER(i, 4 + i, 8 + i, 12 + i)
#define DIAGONAL(i) QUARTER(i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4)
#define ROUND(step) (step(0), step(1), step(2), step(3))
#define TWO_ROUNDS (ROUND(COLUMN), ROUND(DIAGONAL))
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, least = ~0u;
    for (int nonce = 0; nonce < m; nonce++) {
        unsigned s[16];
        for (int word = 0; word < 16; word++)
            s[word] = word * 2654435761u + (word % 2 ? i : nonce);
        TWO_ROUNDS;
        TWO_ROUNDS;
        TWO_ROUNDS;
        TWO_ROUNDS;
        least = min(least, s[0] ^ s[5] ^ s[10] ^ s[15]);
    }
    out[i] = least >> 8;
}

/* ---- scan ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    __shared__ float sums[256];
    float carry = 0;
    for (int tile = 0; tile < m; tile++) {
        int i = (blockIdx.x * m + tile) * 256 + threadIdx.x;
        sums[threadIdx.x] = a[i];
        __syncthreads();
        for (unsigned span = 1; span < blockDim.x; span *= 2) {
            float before = threadIdx.x >= span ? sums[threadIdx.x - span] : 0;
            __syncthreads();
            sums[threadIdx.x] += before;
            __syncthreads();
        }
        out[i] = carry + sums[threadIdx.x];
        carry += sums[255];
        __syncthreads();
    }
}

/* ---- register-product ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    __shared__ float left[64][17], right[16][64];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 64 + y, column = blockIdx.x * 64 + x;
    float sums[4][4] = {{0}};
    for (int base = 0; base < n; base += 16) {
        for (int i = 0; i < 4; i++) {
            left[y + 16 * i][x] = a[(row + 16 * i) * n + base + x];
            right[y][x + 16 * i] = b[(base + y) * n + column + 16 * i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += left[y + 16 * i][k] * right[k][x + 16 * j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            out[(row + 16 * i) * n + column + 16 * j] = sums[i][j];
}

/* ---- binary-search ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = n;
    float key = b[i];
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (middle + a[middle] < key * n)
            low = middle + 1;
        else
            high = middle;
    }
    out[i] = low;
}

/* ---- edit-distance ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int pair = blockIdx.x * blockDim.x + threadIdx.x, row[65];
    for (int j = 0; j <= m; j++)
        row[j] = j;
    for (int i = 1; i <= m; i++) {
        int letter = a[pair + i * 1024] * 4, diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= m; j++) {
            int best = min(diagonal + (letter != (int)(b[j] * 4)), min(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    out[pair] = row[m];
}

/* ---- ray-spheres ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float x = (float)column / n, y = (float)row / n, nearest = 2, shade = 0;
    for (int sphere = 0; sphere < m; sphere++) {
        float dx = a[3 * sphere] - x, dy = a[3 * sphere + 1] - y, radius = b[sphere] / 8;
        float inside = radius * radius - dx * dx - dy * dy;
        if (inside <= 0)
            continue;
        float height = sqrt(inside), depth = a[3 * sphere + 2] - height;
        if (depth < nearest) {
            nearest = depth;
            shade = height / radius;
        }
    }
    out[row * n + column] = shade;
}

/* ---- heat ---- */
__global__ void run(float *out, const float *a, const float *b, int n, int m)
{
    __shared__ float rod[2][256];
    int me = threadIdx.x, i = blockIdx.x * blockDim.x + me, now = 0;
    float rate = b[i] / 2;
    rod[0][me] = a[i];
    for (int step = 0; step < m; step++) {
        __syncthreads();
        float here = rod[now][me], around = rod[now][(me + 1) % 256] + rod[now][(me + 255) % 256];
        now = 1 - now;
        rod[now][me] = here + rate * (around - 2 * here);
    }
    out[i] = rod[now][me];
}
