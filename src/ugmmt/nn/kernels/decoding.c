/* For backends/general/cpu.py. A cache row holds a token's keys, then its values, in bfloat16. */

#include "vectors.h"

#define SIZE 64
#define NEGLIGIBLE 1e-4f

/* Two neighbours are read as one word, so the even ones need only a shift, and the odd a mask. */
typedef float Floats __attribute__((vector_size(32)));
typedef uint32_t Pairs __attribute__((vector_size(32), aligned(2), may_alias));
#define EVEN(pairs) ((Floats)((pairs) << 16))
#define ODD(pairs) ((Floats)((pairs) & 0xFFFF0000))
#define VECTORS (SIZE / 16)

KERNEL void keep_rows(uint16_t *restrict cache, const int32_t *slots, const float *projected,
                      int64_t rows, int64_t stride, int64_t kept) {
    EACH(row, rows) write_row(projected + (row + 1) * stride - kept, cache, slots[row] * kept, kept, 1);
}

/* Fill `scores` [heads, length]. */
INLINE void score_keys(const float *query, const Pairs *cache, const int32_t *slots, int64_t length,
                       int64_t heads, float *restrict scores) {
    int64_t width = heads * VECTORS;
    Floats evens[width], odds[width];
    EACH(n, width) EACH(lane, 8) {
        evens[n][lane] = query[16 * n + 2 * lane];
        odds[n][lane] = query[16 * n + 2 * lane + 1];
    }
    EACH(key, length) {
        const Pairs *keys = cache + slots[key] * 2 * width;
        const Pairs *next = cache + slots[key + 2 < length ? key + 2 : key] * 2 * width;
        EACH(head, heads) {
            Floats lower = {0}, upper = {0};
            EACH(vector, VECTORS) {
                int64_t n = head * VECTORS + vector;
                if (vector % 2 == 0) __builtin_prefetch(next + n);
                lower += evens[n] * EVEN(keys[n]);
                upper += odds[n] * ODD(keys[n]);
            }
            typedef float Half __attribute__((vector_size(16)));
            union { Floats whole; Half halves[2]; } sum = {lower + upper};
            Half half = sum.halves[0] + sum.halves[1];
            scores[head * length + key] = (half[0] + half[2]) + (half[1] + half[3]);
        }
    }
}

/* One head's. `values` is its part of the first slot, and `stride` a slot's size. */
INLINE void sum_values(float *restrict scores, const Pairs *values, int64_t stride,
                       const int32_t *slots, int64_t length, float *restrict out) {
    float top = maximum(scores, length), total = 0;
    EACH(key, length) total += scores[key] = exp_of_negative(scores[key] - top);
    /* Most keys get next to no weight, and their values need not leave the memory. */
    int32_t heeded[length], count = 0;
    EACH(key, length) heeded[count] = key, count += scores[key] > NEGLIGIBLE;
    Floats evens[VECTORS] = {0}, odds[VECTORS] = {0};
    EACH(rank, count) {
        const Pairs *own = values + slots[heeded[rank]] * stride;
        float weight = scores[heeded[rank]];
        EACH(n, VECTORS) evens[n] += weight * EVEN(own[n]), odds[n] += weight * ODD(own[n]);
    }
    EACH(n, VECTORS) {
        Floats lower = evens[n] / total, upper = odds[n] / total;
        EACH(lane, 8) out[16 * n + 2 * lane] = lower[lane], out[16 * n + 2 * lane + 1] = upper[lane];
    }
}

/* `scores` has room for heads × the longest length. */
KERNEL void attend_slots(const float *projected, int64_t rows, int64_t stride, const Pairs *cache,
                         const int32_t *slots, const int32_t *starts, const int32_t *lengths,
                         const int32_t *positions, const float *bias, int64_t farthest,
                         int64_t heads, float *scores, float *out) {
    int64_t width = heads * VECTORS;
    EACH(row, rows) {
        const int32_t *own = slots + starts[row];
        int64_t length = lengths[row];
        score_keys(projected + row * stride, cache, own, length, heads, scores);
        EACH(key, bias ? length : 0) {
            int64_t distance = key - positions[row];
            distance = distance < -farthest ? -farthest : distance > farthest ? farthest : distance;
            EACH(head, heads) scores[head * length + key] += bias[(distance + farthest) * heads + head];
        }
        EACH(head, heads)
            sum_values(scores + head * length, cache + width + head * VECTORS, 2 * width, own, length,
                       out + (row * heads + head) * SIZE);
    }
}

/* Only the active units' levels are read, four at a time. `out` begins as zeros. */
KERNEL void feed_active(const float *units, const float *steps, int64_t rows, const int8_t *levels,
                        int64_t count, int64_t width, float *restrict out) {
    const int8_t *added[count + 8];
    float weights[count + 8];
    EACH(row, rows) {
        const float *own = units + row * count;
        int64_t active = 0;
        for (int64_t start = 0; start < count; start += 32) {
            uint32_t bits = 0, size = count - start < 32 ? count - start : 32;
            for (uint32_t n = 0; n < size; n++) bits |= (uint32_t)(own[start + n] > 0) << n;
            for (; bits; bits &= bits - 1) {
                int64_t unit = start + __builtin_ctz(bits);
                added[active] = levels + unit * width, weights[active++] = own[unit] * steps[row];
            }
        }
        EACH(n, 8) added[active + n] = levels, weights[active + n] = 0;
        for (int64_t rank = 0; rank < active; rank += 4) {
            const int8_t *a = added[rank], *b = added[rank + 1], *c = added[rank + 2], *d = added[rank + 3];
            const float *by = weights + rank;
            EACH(next, 4) for (int64_t n = 0; n < width; n += 64) __builtin_prefetch(added[rank + 4 + next] + n);
            EACH(n, width) out[row * width + n] += by[0] * a[n] + by[1] * b[n] + by[2] * c[n] + by[3] * d[n];
        }
    }
}

KERNEL void read_logits(float *restrict product, const float *steps, const float *offsets,
                        const float *bias, int64_t rows, int64_t width, const int32_t *given,
                        int64_t count, int32_t *tokens, float *best, float *figures) {
    EACH(row, rows) {
        float *logits = product + row * width, step = steps[row], offset = offsets[row];
        float evidence = 0, total = 0, weighted = 0;
        EACH(n, width) {
            float logit = logits[n] = logits[n] * step + offset + bias[n];
            evidence += logit > 0 ? logit : 0;
        }
        float top = maximum(logits, width);
        EACH(n, width) {
            float weight = exp_of_negative(logits[n] - top);
            total += weight;
            weighted += weight * (logits[n] - top);
        }
        float normaliser = top + logf(total), *own = best + row * count;
        figures[3 * row] = logits[given[row]] - normaliser;
        figures[3 * row + 1] = 1 / (1 + evidence / width);
        figures[3 * row + 2] = logf(total) - weighted / total;

        EACH(rank, count) own[rank] = -INFINITY;
        for (int64_t start = 0; start < width; start += LANES) {
            int64_t end = start + LANES < width ? start + LANES : width, higher = 0;
            for (int64_t n = start; n < end; n++) higher += logits[n] > own[count - 1];
            for (int64_t n = start; higher && n < end; n++) {
                int64_t rank = count - 1;
                if (logits[n] <= own[rank]) continue;
                for (; rank && own[rank - 1] < logits[n]; rank--) {
                    own[rank] = own[rank - 1];
                    tokens[row * count + rank] = tokens[row * count + rank - 1];
                }
                own[rank] = logits[n];
                tokens[row * count + rank] = n;
            }
        }
        EACH(rank, count) own[rank] -= normaliser;
    }
}
