/* All passes over one position's logits, while they are in the processor's cache. */

#include "vectors.h"

enum { CROSS_ENTROPY, ERROR, VARIANCE, UNCERTAINTY, INCREASE, CONSISTENCY, TERM_COUNT };

/* Overwrite `logits` with the gradient of the loss, and return that for a shift of them all. */
INLINE float row_loss(float *restrict logits, float *restrict exponentials, int64_t size,
                      int64_t target, const float *weights, double smoothing, int64_t by_softmax,
                      double text_only, float *terms) {
    float top = maximum(logits, size);
    float partition = 0, sum = 0, excess_sum = 0, squares = 0, positives = 0;
    EACH(token, size) {
        float logit = logits[token], excess = logit > 0 ? logit : 0;
        partition += exponentials[token] = exp_of_negative(logit - top);
        sum += logit;
        excess_sum += excess;
        squares += excess * excess;
        positives += logit > 0 ? 1.0f : 0.0f;
    }
    double target_logit = logits[target], target_alpha = fmax(target_logit, 0) + 1;
    double strength = (double)size + excess_sum;
    double purity = (squares + 2.0 * excess_sum + size) / (strength * strength);
    double target_share = target_alpha / strength;
    if (by_softmax) {
        squares = 0;
        EACH(token, size) squares += exponentials[token] * exponentials[token];
        purity = squares / partition / partition, target_share = exponentials[target] / partition;
    }
    double variance = (1 - purity) / (strength + 1), uncertainty = size / strength;
    double increase = fmax(uncertainty / text_only - 1, 0);
    terms[CROSS_ENTROPY] =
        top + log(partition) - (1 - smoothing) * target_logit - smoothing * sum / size;
    terms[ERROR] = 1 - 2 * target_share + purity;
    terms[VARIANCE] = variance;
    terms[UNCERTAINTY] = uncertainty;
    terms[INCREASE] = increase;

    double to_purity = weights[ERROR] - weights[VARIANCE] / (strength + 1);
    double to_uncertainty =
        weights[UNCERTAINTY] + (increase > 0 ? weights[INCREASE] / text_only : 0);
    double to_strength =
        -to_uncertainty * uncertainty / strength - weights[VARIANCE] * variance / (strength + 1);
    /* p̂ is a share of a sum, and all that is in the sum gets this part of its gradient. */
    double to_sum = 2 * (weights[ERROR] * target_share - to_purity * purity);
    double to_target = -weights[CROSS_ENTROPY] * (1 - smoothing), to_target_alpha = 0;
    float scale = weights[CROSS_ENTROPY] / partition, slope = 0, curve = 0;
    if (by_softmax) {
        scale += to_sum / partition, curve = 2 * to_purity / partition / partition;
        to_target -= 2 * weights[ERROR] * target_share;
    } else {
        to_strength += to_sum / strength, slope = 2 * to_purity / (strength * strength);
        to_target_alpha = target_logit > 0 ? -2 * weights[ERROR] / strength : 0;
    }
    float step = to_strength + slope, floor = weights[CROSS_ENTROPY] * smoothing / size;
    EACH(token, size) {
        float logit = logits[token], exponential = exponentials[token];
        logits[token] = (scale + curve * exponential) * exponential - floor +
                        (logit > 0 ? step + slope * logit : 0);
    }
    logits[target] += to_target + to_target_alpha;
    return slope * excess_sum + step * positives + to_target_alpha;
}

INLINE void softmax(const float *restrict logits, float *restrict probabilities, int64_t size) {
    float top = maximum(logits, size), partition = 0;
    EACH(token, size) partition += probabilities[token] = exp_of_negative(logits[token] - top);
    float share = 1 / partition;
    EACH(token, size) probabilities[token] *= share;
}

/* Return the mean of the two KL divergences between two passes, and write each pass's gradient. */
INLINE float disagreement(const float *restrict one, const float *restrict other, int64_t size,
                          float weight, float *restrict to_one, float *restrict to_other) {
    softmax(one, to_one, size), softmax(other, to_other, size);
    float lead = 0, lag = 0;
    EACH(token, size) {
        float gap = one[token] - other[token];
        lead += to_one[token] * gap, lag += to_other[token] * gap;
    }
    EACH(token, size) {
        float gap = one[token] - other[token], first = to_one[token], second = to_other[token];
        to_one[token] = weight * (first * (1 + gap - lead) - second);
        to_other[token] = weight * (second * (1 - gap + lag) - first);
    }
    return (lead - lag) / 2;
}

/* `products` is [passes, rows, size], with one pass or two. `scratch` is [5, size]. */
KERNEL void loss(void *products, int64_t in_bfloat16, int64_t passes, int64_t rows, int64_t size,
                 const float *bias, const float *shifts, const int64_t *targets,
                 const float *text_only, const float *weights, double smoothing,
                 int64_t by_softmax, float *scratch, float *terms, float *to_shifts) {
    float *pulls = scratch + 2 * size, *exponentials = scratch + 4 * size, consistency = 0;
    EACH(row, rows) {
        EACH(pass, passes) {
            int64_t line = pass * rows + row;
            float *logits = scratch + pass * size, shift = shifts ? shifts[line] : 0;
            read_row(logits, products, line * size, size, in_bfloat16);
            if (shifts) EACH(token, size) logits[token] += shift;
            if (bias) EACH(token, size) logits[token] += bias[token];
        }
        if (passes == 2)
            consistency = disagreement(scratch, scratch + size, size, weights[CONSISTENCY], pulls,
                                       pulls + size);
        EACH(pass, passes) {
            int64_t line = pass * rows + row;
            float *logits = scratch + pass * size;
            if (targets[row] < 0) {
                memset(logits, 0, size * sizeof *logits);
            } else {
                to_shifts[line] =
                    row_loss(logits, exponentials, size, targets[row], weights, smoothing,
                             by_softmax, text_only[line], terms + line * TERM_COUNT);
                terms[line * TERM_COUNT + CONSISTENCY] = consistency;
                if (passes == 2) EACH(token, size) logits[token] += pulls[pass * size + token];
            }
            write_row(logits, products, line * size, size, in_bfloat16);
        }
    }
}

KERNEL void uncertainty(const void *products, int64_t in_bfloat16, int64_t rows, int64_t size,
                        const float *bias, const float *shifts, float *logits, float *found) {
    EACH(row, rows) {
        float shift = shifts ? shifts[row] : 0, excess_sum = 0;
        read_row(logits, products, row * size, size, in_bfloat16);
        if (bias) EACH(token, size) logits[token] += bias[token];
        EACH(token, size) excess_sum += logits[token] + shift > 0 ? logits[token] + shift : 0;
        found[row] = size / (size + excess_sum);
    }
}

/* Keep the `count` best in order. Most stretches of the vocabulary hold none, and are skipped. */
INLINE void keep_best(const float *logits, int64_t size, int64_t count, float *best,
                      int64_t *tokens) {
    EACH(rank, count) best[rank] = -INFINITY, tokens[rank] = 0;
    for (int64_t start = 0; start < size; start += LANES) {
        int64_t length = size - start < LANES ? size - start : LANES;
        float last = best[count - 1];
        int32_t better = 0;
        EACH(lane, length) better += logits[start + lane] > last;
        for (int64_t token = start; better && token < start + length; token++) {
            int64_t rank = count - 1;
            if (!(logits[token] > best[rank])) continue;
            for (; rank && logits[token] > best[rank - 1]; rank--)
                best[rank] = best[rank - 1], tokens[rank] = tokens[rank - 1];
            best[rank] = logits[token], tokens[rank] = token;
        }
    }
}

KERNEL void top_tokens(const float *logits, int64_t rows, int64_t size, int64_t count, float *best,
                       int64_t *tokens) {
    EACH(row, rows)
        keep_best(logits + row * size, size, count, best + row * count, tokens + row * count);
}

/* For each row: the log-partition, u, the entropy and the top log-probability. */
KERNEL void summarise(const float *logits, int64_t rows, int64_t size, float *figures) {
    for (; rows--; logits += size, figures += 4) {
        float top = maximum(logits, size), partition = 0, gaps = 0, excess_sum = 0;
        EACH(token, size) {
            float logit = logits[token], exponential = exp_of_negative(logit - top);
            partition += exponential;
            gaps += exponential * (top - logit);
            excess_sum += logit > 0 ? logit : 0;
        }
        figures[3] = -logf(partition);
        figures[0] = top - figures[3];
        figures[1] = size / (size + excess_sum);
        figures[2] = gaps / partition - figures[3];
    }
}
