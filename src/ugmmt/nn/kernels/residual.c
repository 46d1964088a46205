/* What comes between two sublayers: dropout, the residual sum and layer normalisation.

All are [rows, width]. `change` and `next` are in the type of the matrix products, the rest in
float32. The stream goes on as the sum if `keep_sum`, and otherwise as its normalised form.
*/

#include "vectors.h"

KERNEL void add_and_norm(const float *states, const void *change, int64_t in_bfloat16,
                         const float *dropout, double scale, const float *gain, const float *bias,
                         double epsilon, int64_t keep_sum, int64_t rows, int64_t width,
                         float *restrict stream, void *next, float *restrict standard,
                         float *restrict precisions) {
    float sum[width], normalised[width], factor = scale;
    EACH(row, rows) {
        int64_t start = row * width;
        float mean = 0, squares = 0;
        read_row(sum, change, start, width, in_bfloat16);
        if (dropout) EACH(place, width) sum[place] *= factor * dropout[start + place];
        EACH(place, width) mean += sum[place] += states[start + place];
        mean /= width;
        EACH(place, width) squares += (sum[place] - mean) * (sum[place] - mean);
        float precision = precisions[row] = 1 / sqrtf(squares / width + (float)epsilon);
        EACH(place, width) {
            float score = standard[start + place] = (sum[place] - mean) * precision;
            normalised[place] = score * gain[place] + bias[place];
        }
        write_row(keep_sum ? sum : normalised, stream, start, width, 0);
        write_row(normalised, next, start, width, in_bfloat16);
    }
}

/* The gradients of the gain and the bias are added to. */
KERNEL void add_and_norm_backward(const float *to_stream, const void *to_next, int64_t in_bfloat16,
                                  const float *dropout, double scale, const float *gain,
                                  int64_t keep_sum, int64_t rows, int64_t width,
                                  const float *standard, const float *precisions, float *to_states,
                                  void *to_change, float *restrict to_gain,
                                  float *restrict to_bias) {
    float gradient[width], factor = scale;
    EACH(row, rows) {
        int64_t start = row * width;
        const float *scores = standard + start;
        float mean = 0, slope = 0, precision = precisions[row];
        read_row(gradient, to_next, start, width, in_bfloat16);
        if (!keep_sum) EACH(place, width) gradient[place] += to_stream[start + place];
        EACH(place, width) {
            to_bias[place] += gradient[place];
            to_gain[place] += gradient[place] * scores[place];
            mean += gradient[place] *= gain[place];
            slope += gradient[place] * scores[place];
        }
        mean /= width, slope /= width;
        EACH(place, width)
            gradient[place] = precision * (gradient[place] - mean - slope * scores[place]);
        if (keep_sum) EACH(place, width) gradient[place] += to_stream[start + place];
        write_row(gradient, to_states, start, width, 0);
        if (dropout) EACH(place, width) gradient[place] *= factor * dropout[start + place];
        write_row(gradient, to_change, start, width, in_bfloat16);
    }
}
