/* All passes over one position's logits, while they are in the processor's cache. */

#include "vectors.h"

enum { CROSS_ENTROPY, ERROR, VARIANCE, UNCERTAINTY, INCREASE, TERM_COUNT };

INLINE uint16_t to_bfloat16(float value) {
    uint32_t bits = bits_of(value);
    return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

/* Overwrite `logits` with the gradient of the loss, and return that for a shift of them all. */
INLINE float row_loss(float *restrict logits, float *restrict exponentials, int64_t size,
                      int64_t target, const float *weights, double smoothing, double text_only,
                      float *terms) {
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
    double variance = (1 - purity) / (strength + 1), uncertainty = size / strength;
    double increase = fmax(uncertainty / text_only - 1, 0);
    terms[CROSS_ENTROPY] =
        top + log(partition) - (1 - smoothing) * target_logit - smoothing * sum / size;
    terms[ERROR] = 1 - 2 * target_alpha / strength + purity;
    terms[VARIANCE] = variance;
    terms[UNCERTAINTY] = uncertainty;
    terms[INCREASE] = increase;

    /* Every evidential term reaches α through S, Σα² or the target's α. */
    double to_purity = weights[ERROR] - weights[VARIANCE] / (strength + 1);
    double to_uncertainty =
        weights[UNCERTAINTY] + (increase > 0 ? weights[INCREASE] / text_only : 0);
    double to_strength =
        (2 * weights[ERROR] * target_alpha / strength - 2 * to_purity * purity) / strength -
        to_uncertainty * uncertainty / strength - weights[VARIANCE] * variance / (strength + 1);
    double to_target_alpha = target_logit > 0 ? -2 * weights[ERROR] / strength : 0;
    float slope = 2 * to_purity / (strength * strength), step = to_strength + slope;
    float scale = weights[CROSS_ENTROPY] / partition;
    float floor = weights[CROSS_ENTROPY] * smoothing / size;
    EACH(token, size) {
        float logit = logits[token];
        logits[token] = scale * exponentials[token] - floor + (logit > 0 ? step + slope * logit : 0);
    }
    logits[target] += to_target_alpha - weights[CROSS_ENTROPY] * (1 - smoothing);
    return slope * excess_sum + step * positives + to_target_alpha;
}

KERNEL void loss(void *products, int64_t in_bfloat16, int64_t rows, int64_t size, const float *bias,
                 const float *shifts, const int64_t *targets, const float *text_only,
                 const float *weights, double smoothing, float *scratch, float *terms,
                 float *to_shifts) {
    EACH(row, rows) {
        uint16_t *halves = (uint16_t *)products + row * size;
        float *logits = in_bfloat16 ? scratch + size : (float *)products + row * size;
        if (targets[row] < 0) {
            memset(logits, 0, size * sizeof *logits);
        } else {
            float shift = shifts ? shifts[row] : 0;
            if (in_bfloat16) EACH(token, size) logits[token] = from_bits((uint32_t)halves[token] << 16);
            if (shifts) EACH(token, size) logits[token] += shift;
            if (bias) EACH(token, size) logits[token] += bias[token];
            to_shifts[row] = row_loss(logits, scratch, size, targets[row], weights, smoothing,
                                      text_only[row], terms + row * TERM_COUNT);
        }
        if (in_bfloat16) EACH(token, size) halves[token] = to_bfloat16(logits[token]);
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
