#line 2 "kernels/crossings/tree.cu"
/*
 * A binary tree over the sorted segments, built a level at a time.
 *
 * A node splits where the order takes its biggest step. No region can part segments that coincide,
 * meet at a hub or belong to one tangled polyline, so a node also notes what its segments have in
 * common, and the search dismisses them all at once.
 */

/* Where the right half of a range of keys begins. */
__device__ unsigned biggest_step(const Key *keys, unsigned first, unsigned end)
{
    int biggest = divergence(keys[first], keys[end - 1]);
    if (!biggest)
        return first + (end - first) / 2;
    unsigned before = first, after = end - 1;
    while (after - before > 1) {
        unsigned probe = before + (after - before) / 2;
        if (divergence(keys[first], keys[probe]) == biggest)
            after = probe;
        else
            before = probe;
    }
    return min(max(after, first + LEAF_MIN), end - LEAF_MIN);
}

__device__ void begin_node(Node *node, unsigned first, unsigned end, unsigned skip)
{
    node->first = first;
    node->end = end;
    node->skip = skip;
}

/*
 * `queue` lists the nodes level by level, and this adds the children of those from `from` up to
 * `to`. Its entry 0 stands for the root, and counts the others. Threads join it in any order, but
 * number the children by where they part, so that the tree is the same every time.
 */
__global__ void split_nodes(Node *nodes, unsigned *queue, unsigned from, unsigned to,
                            const Key *keys)
{
    unsigned entry = from + blockIdx.x * blockDim.x + threadIdx.x;
    if (entry >= to)
        return;
    Node *node = &nodes[entry ? queue[entry] : 0];
    if (node->end - node->first <= LEAF_MAX)
        return;
    unsigned middle = biggest_step(keys, node->first, node->end);
    unsigned child = middle / LEAF_MIN * 2 - 1;
    node->child = child;
    begin_node(&nodes[child], node->first, middle, child + 1);
    begin_node(&nodes[child + 1], middle, node->end, node->skip);
    unsigned last = atomicAdd(queue, 2u);
    queue[last + 1] = child;
    queue[last + 2] = child + 1;
}

/* Narrows what a group led by `first` has in common as a group led by `next` joins it. */
__device__ unsigned still_common(unsigned common, Segment first, unsigned next_common, Segment next)
{
    Segment hubs = next;
    hubs.a = next_common & ENDS_AT_A ? next.a : next.b;
    hubs.b = next_common & ENDS_AT_B ? next.b : next.a;
    bool has_hub = (next_common & (ENDS_AT_A | ENDS_AT_B)) != 0;

    unsigned kept = 0;
    if (has_hub && ends_at(hubs, first.a))
        kept |= ENDS_AT_A;
    if (has_hub && ends_at(hubs, first.b))
        kept |= ENDS_AT_B;
    if (first.polyline == next.polyline)
        kept |= next_common & SAME_POLYLINE;
    if ((common & next_common & SAME_LINE) && lies_along(next, first))
        kept |= SAME_LINE;
    return common & kept;
}

/* Grows with the length, in steps of a few percent. */
__device__ int length_class(Segment s)
{
    return (int)(__double_as_longlong(fmax(fabs(s.b.x - s.a.x), fabs(s.b.y - s.a.y))) >> 48);
}

/* A node for one segment, but for its links and fences. */
__device__ Node node_of(Segment s, unsigned place)
{
    Node node = {{least(s.a, s.b), greatest(s.a, s.b)}, place};
    node.longest = length_class(s);
    node.common = SAME_POLYLINE | SAME_LINE | ENDS_AT_A | ENDS_AT_B;
    return node;
}

/*
 * One of the points that a node's lower fence must pass under, or with `flips` the mirror image of
 * one that its upper fence must pass over: a leaf's ends, or the ends of the children's fences.
 */
__device__ Point outline(const Node *nodes, const Segment *segments, Node node, bool flips,
                         unsigned i)
{
    if (node.child) {
        const Region *r = &nodes[node.child + i / 2].region;
        return fence_at(flips ? r->above : r->below, i % 2 ? r->max.x : r->min.x);
    }
    const Segment *s = &segments[node.first + i / 2];
    Point end = i % 2 ? s->b : s->a;
    return flips ? mirrored(end) : end;
}

/* Aims for the edge of the outline's hull that spans the middle, which wastes the least area. */
__device__ Fence fit_fence(const Node *nodes, const Segment *segments, Node node, bool flips)
{
    unsigned count = node.child ? 4 : 2 * (node.end - node.first);
    double top = flips ? -node.region.min.y : node.region.max.y;
    Point left = {node.region.min.x, top}, right = {node.region.max.x, top};
    double middle = left.x / 2 + right.x / 2;
    Fence fence = {0, INFINITY};
    /* Two rounds settle the slope, and the third finds the offset. */
    for (unsigned i = 0, round = 0; round < 3;) {
        Point p = outline(nodes, segments, node, flips, i);
        double level = height(fence.slope, p);
        if (round == 2) {
            fence.offset = level < fence.offset ? level : fence.offset;
        } else if (level < height(fence.slope, p.x < middle ? left : right)) {
            left = p.x < middle ? p : left;
            right = p.x < middle ? right : p;
            fence.slope = slope_between(left, right);
        }
        i = i + 1 < count ? i + 1 : 0;
        round += i == 0;
    }
    return fence;
}

/*
 * With no queue, fits the leaves and puts their segments in sorted order: a leaf takes several
 * times as long as a branch, so they all go at once. With the queue, fits the branches of one
 * level.
 */
__global__ void fit_nodes(Node *nodes, const unsigned *queue, unsigned from, unsigned to,
                          Segment *segments, const Key *keys, const Point *points, const Run *runs,
                          unsigned run_count)
{
    unsigned entry = from + blockIdx.x * blockDim.x + threadIdx.x;
    if (entry >= to)
        return;
    unsigned n = queue && entry ? queue[entry] : entry;
    Node node = nodes[n];
    bool is_leaf = node.end && !node.child;
    if (queue ? is_leaf : !is_leaf)
        return;
    unsigned member_count = node.child ? 2 : node.end - node.first;
    for (unsigned i = 0; i < member_count; i++) {
        unsigned place = node.first + i;
        if (!node.child)
            segments[place] = load_segment(points, runs, run_count, keys[place].index);
        Node member = node.child ? nodes[node.child + i] : node_of(segments[place], place);
        node.region.min = i ? least(node.region.min, member.region.min) : member.region.min;
        node.region.max = i ? greatest(node.region.max, member.region.max) : member.region.max;
        node.longest = max((int)node.longest, (int)member.longest);
        node.common = i ? still_common(node.common, segments[node.first], member.common,
                                       segments[member.first])
                        : member.common;
    }
    node.polyline = segments[node.first].polyline;
    nodes[n] = node;
    for (int flips = 0; flips < 2; flips++) {
        Fence fence = fit_fence(nodes, segments, node, flips);
        if (flips)
            nodes[n].region.above = fence;
        else
            nodes[n].region.below = fence;
    }
}
