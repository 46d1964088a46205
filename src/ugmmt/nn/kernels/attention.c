/* Attention in which each query sees one span of the keys, and nothing else is computed.

Queries, keys and values are [positions, heads, depth], with `*_step` floats between positions.
`spans` is [queries, 2]: the first key and the count. With `order`, a span is a part of that list
of keys. The weights of a query and head are padded to a multiple of 16 floats.
*/

#include "vectors.h"

/* With a constant depth, a head's vectors stay in registers. */
#define WITH_CONSTANT_DEPTH(call) (depth == 32 ? call(32) : depth == 64 ? call(64) : call(depth))

INLINE float dot(const float *restrict one, const float *restrict other, int64_t depth) {
    float sum = 0;
    EACH(place, depth) sum += one[place] * other[place];
    return sum;
}

INLINE void add_scaled(float *restrict sum, const float *restrict part, float scale, int64_t depth) {
    EACH(place, depth) sum[place] += scale * part[place];
}

/* Short spans too fill whole vectors. */
INLINE int64_t padded(int64_t count) { return (count + 15) & -16; }

/* Each stage takes all heads, so that no vector is read just after it was written piecemeal. */
INLINE void attend_query(const float *restrict query, const float *restrict keys,
                         const float *restrict values, int64_t step, const int64_t *order,
                         int64_t first, int64_t count, float *restrict weights,
                         float *restrict attended, int64_t heads, int64_t depth) {
#define PLACE(seen) ((order ? order[first + (seen)] : first + (seen)) * step + head * depth)
    int64_t room = padded(count);
    float scale = 1 / sqrtf(depth), tops[heads], shares[heads], sum[depth];
    EACH(head, heads) {
        float *scores = weights + head * room, top = -INFINITY;
        if (count) EACH(lane, 16) scores[room - 16 + lane] = -INFINITY;
        EACH(seen, count) {
            float score = scale * dot(query + head * depth, keys + PLACE(seen), depth);
            scores[seen] = score, top = score > top ? score : top;
        }
        tops[head] = top;
    }
    EACH(head, heads) {
        float *scores = weights + head * room, partition = 0;
        EACH(seen, room) partition += scores[seen] = exp_of_negative(scores[seen] - tops[head]);
        shares[head] = 1 / partition;
    }
    EACH(head, heads) {
        float *scores = weights + head * room, share = shares[head];
        EACH(place, depth) sum[place] = 0;
        EACH(seen, count) add_scaled(sum, values + PLACE(seen), scores[seen] *= share, depth);
        EACH(place, depth) attended[head * depth + place] = sum[place];
    }
}

KERNEL void attend(const float *queries, int64_t query_step, const float *keys, const float *values,
                   int64_t key_step, const int64_t *spans, const int64_t *order, int64_t count,
                   int64_t heads, int64_t depth, float *weights, float *attended) {
#define FORWARD(depth)                                                                          \
    attend_query(queries + query * query_step, keys, values, key_step, order, spans[2 * query], \
                 spans[2 * query + 1], weights, attended + query * heads * depth, heads, depth)
    EACH(query, count) {
        WITH_CONSTANT_DEPTH(FORWARD);
        weights += heads * padded(spans[2 * query + 1]);
    }
}

INLINE void head_gradients(const float *restrict query, const float *restrict keys,
                           const float *restrict values, int64_t step, int64_t count,
                           const float *restrict weights, const float *restrict attended,
                           const float *restrict to_attended, float *restrict to_query,
                           float *restrict to_keys, float *restrict to_values, int64_t width,
                           int64_t depth) {
    float scale = 1 / sqrtf(depth), mean = dot(to_attended, attended, depth), sum[depth];
    EACH(place, depth) sum[place] = 0;
    EACH(seen, count) {
        float to_weight = dot(to_attended, values + seen * step, depth);
        float to_score = scale * weights[seen] * (to_weight - mean);
        add_scaled(sum, keys + seen * step, to_score, depth);
        add_scaled(to_keys + seen * width, query, to_score, depth);
        add_scaled(to_values + seen * width, to_attended, weights[seen], depth);
    }
    EACH(place, depth) to_query[place] = sum[place];
}

/* The gradients are dense, and those of the keys and values are added to. */
KERNEL void attend_backward(const float *queries, int64_t query_step, const float *keys,
                            const float *values, int64_t key_step, const int64_t *spans,
                            int64_t count, int64_t heads, int64_t depth, const float *weights,
                            const float *attended, const float *to_attended, float *to_queries,
                            float *to_keys, float *to_values) {
#define BACKWARD(depth)                                                                        \
    head_gradients(queries + query * query_step + head * depth, keys + key, values + key,      \
                   key_step, spans[2 * query + 1], weights, attended + own, to_attended + own, \
                   to_queries + own, to_keys + to_key, to_values + to_key, heads * depth, depth)
    EACH(query, count) EACH(head, heads) {
        int64_t own = (query * heads + head) * depth;
        int64_t key = spans[2 * query] * key_step + head * depth;
        int64_t to_key = (spans[2 * query] * heads + head) * depth;
        WITH_CONSTANT_DEPTH(BACKWARD);
        weights += padded(spans[2 * query + 1]);
    }
}
