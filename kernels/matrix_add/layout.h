/* What the host and the kernel of matrix add must agree on. */
#ifndef PC_MATRIX_ADD_LAYOUT_H
#define PC_MATRIX_ADD_LAYOUT_H

/* A block adds a tile of 2^TILE_LOG2 elements. */
enum { THREADS = 256, TILE_LOG2 = 10, PER_THREAD = (1 << TILE_LOG2) / THREADS };

typedef struct layout {
    unsigned long long offset, stride;
} layout;

#endif
