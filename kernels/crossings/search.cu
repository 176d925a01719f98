#line 2 "kernels/crossings/search.cu"
/*
 * Each segment searches the tree until it finds its first crossing.
 *
 * A long segment passes many short ones, while a short one finds the long ones near it at once. So
 * pass 0 puts off nodes that hold only shorter segments, which leaves some long ones undecided. It
 * still settles the shorter of every pair that crosses. From then on the two sides take turns, each
 * looking only where the pass before left marks:
 *
 * - In an odd pass the undecided search among those that cross. Any that run out of steps stay
 *   undecided and leave a mark. Most inputs end with pass 1.
 * - In an even pass those that cross search among the undecided, and leave a mark unless they are
 *   sure to cross none. That takes short ones that only cross each other out of the way.
 *
 * The steps allowed double with each pass, so the side with less to do sets the cost.
 */

/* Smaller nodes are not worth putting off. */
enum { CROWD = 32 };

/* The nodes that a search may visit in pass 1. */
enum { FIRST_STEPS = 128 };

__device__ bool may_cross(Segment s, unsigned place, Region own, const Node *node,
                          const Segment *segments)
{
    if (!boxes_overlap(own.min, own.max, node->region.min, node->region.max))
        return false;
    unsigned common = node->common;
    if ((common & SAME_POLYLINE) && node->polyline == s.polyline)
        return false;
    bool holds_itself = place - node->first < node->end - node->first;
    if (!holds_itself && !may_reach(s, own, node->region))
        return false;
    if (!(common & (SAME_LINE | ENDS_AT_A | ENDS_AT_B)))
        return true;
    Segment first = segments[node->first];
    if (((common & ENDS_AT_A) && ends_at(s, first.a)) ||
        ((common & ENDS_AT_B) && ends_at(s, first.b)))
        return false;
    return !(common & SAME_LINE) || straddles(s, first);
}

__device__ bool seeks_undecided(unsigned pass)
{
    return pass && pass % 2 == 0;
}

__device__ bool crosses_leaf(Segment s, Region own, const Node *leaf, const Segment *segments,
                             const unsigned char *verdicts, unsigned pass)
{
    for (unsigned place = leaf->first; place < leaf->end; place++) {
        Segment t = segments[place];
        if (t.polyline != s.polyline &&
            boxes_overlap(own.min, own.max, least(t.a, t.b), greatest(t.a, t.b)) &&
            (!seeks_undecided(pass) || verdicts[t.index] == UNDECIDED) && straddles(s, t) &&
            straddles(t, s))
            return true;
    }
    return false;
}

__device__ int search(Segment s, unsigned place, const Node *nodes, const Segment *segments,
                      const unsigned char *verdicts, unsigned pass)
{
    Region own = region_of_segment(s);
    int length = length_class(s);
    int verdict = CLEAR;
    /* Enough for any tree before the shift overflows. */
    unsigned steps = pass ? (unsigned)FIRST_STEPS << (pass - 1) : ~0u;
    unsigned n = 0;
    do {
        const Node *node = &nodes[n];
        n = node->skip;
        if (pass && node->marks[pass % 2] != pass)
            continue;
        if ((seeks_undecided(pass) && node->longest <= length) ||
            !may_cross(s, place, own, node, segments))
            continue;
        if (!pass && node->longest < length && node->end - node->first >= CROWD)
            verdict = UNDECIDED;
        else if (node->child)
            n = node->child;
        else if (crosses_leaf(s, own, node, segments, verdicts, pass))
            return CROSSES;
    } while (n && --steps);
    return n ? UNDECIDED : verdict;
}

/* Threads race here, but only to store the same value, which no search reads in this launch. */
__device__ void mark_path(Node *nodes, unsigned place, unsigned next_pass)
{
    for (unsigned n = 0;;) {
        if (nodes[n].marks[next_pass % 2] != next_pass)
            nodes[n].marks[next_pass % 2] = next_pass;
        unsigned left = nodes[n].child;
        if (!left)
            return;
        n = left + (place >= nodes[left].end);
    }
}

__global__ void mark_crossings(unsigned char *verdicts, Node *nodes, const Segment *segments,
                               unsigned count, unsigned pass)
{
    unsigned place = blockIdx.x * blockDim.x + threadIdx.x;
    if (place >= count)
        return;
    Segment s = segments[place];
    int side = pass % 2 ? UNDECIDED : CROSSES;
    if (pass && verdicts[s.index] != side)
        return;
    int verdict = search(s, place, nodes, segments, verdicts, pass);
    if (pass ? side == UNDECIDED : verdict != CLEAR)
        verdicts[s.index] = verdict;
    if (verdict == side || (pass && verdict == UNDECIDED))
        mark_path(nodes, place, pass + 1);
}
