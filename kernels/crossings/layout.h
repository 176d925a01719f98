/* What the host and the kernels of crossings must agree on. */
#ifndef PC_CROSSINGS_LAYOUT_H
#define PC_CROSSINGS_LAYOUT_H

/* The segments in a leaf, unless it is the root. */
enum { LEAF_MIN = 4, LEAF_MAX = 16 };

typedef struct Point {
    double x, y;
} Point;

/* Joined segments to search. The one at i among all those is the caller's i + segment_lead. */
typedef struct Run {
    unsigned first;
    unsigned segment_lead;
    unsigned point_lead; /* likewise, for the point at which it starts */
    unsigned polyline;
} Run;

typedef struct Segment {
    Point a, b;
    unsigned polyline;
    unsigned index; /* in the caller's order */
} Segment;

/* A segment's place in the order that order.cu describes. */
typedef struct Key {
    unsigned long long u, v;
    unsigned short shell;
    unsigned short depth;
    unsigned index;
} Key;

/* A line under a set of points: each has fma(-slope, x, y) >= offset, as rounded. */
typedef struct Fence {
    double slope, offset;
} Fence;

/* A box cut by two lines. `above` lies under the mirror image, in which y is -y. */
typedef struct Region {
    Point min, max;
    Fence below, above;
} Region;

/* What all of a node's segments have in common with the first of them. */
enum { SAME_POLYLINE = 1, SAME_LINE = 2, ENDS_AT_A = 4, ENDS_AT_B = 8 };

/* The root is node 0, so as a link 0 means none. No padding: a checkpoint hashes every byte. */
typedef struct Node {
    Region region;
    unsigned first, end;    /* among the sorted segments */
    unsigned child;         /* the left one, which the right one follows */
    unsigned skip;          /* the next node to visit that is not below this one */
    unsigned polyline;      /* of the first segment */
    unsigned short longest; /* the greatest length_class */
    unsigned short common;
    unsigned marks[2]; /* the latest even and odd pass that must look here */
} Node;

/* What is known of a segment. */
enum { CLEAR, CROSSES, UNDECIDED };

#endif
