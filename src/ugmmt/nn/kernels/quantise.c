/* Rows of floats as bytes round 128, each row with a step of its own. */

#include "vectors.h"

KERNEL void quantise_rows(const float *states, int64_t rows, int64_t width,
                          uint8_t *restrict levels, float *restrict steps) {
    EACH(row, rows) {
        const float *values = states + row * width;
        uint32_t largest = bits_of(1e-20f);
        EACH(place, width) {
            uint32_t size = bits_of(values[place]) & 0x7FFFFFFF;
            largest = size > largest ? size : largest;
        }
        float inverse = 1 / (steps[row] = from_bits(largest) / 127);
        EACH(place, width) levels[row * width + place] = (int32_t)(values[place] * inverse + 128.5f);
    }
}
