/* Plain loops, written so that the compiler turns them into vector instructions. */

#include <math.h>
#include <stdint.h>
#include <string.h>

/* A kernel is compiled for each generation of x86, and the loader picks one. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define KERNEL __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define KERNEL __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define KERNEL
#endif

#define INLINE static inline __attribute__((always_inline))
#define EACH(index, count) for (int64_t index = 0; index < (count); index++)
#define LANES 64

INLINE float from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE uint16_t to_bfloat16(float value) {
    uint32_t bits = bits_of(value);
    return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

/* Copy between a row of floats and a tensor that is in float32 or in bfloat16. */
INLINE void read_row(float *restrict row, const void *restrict tensor, int64_t start,
                     int64_t count, int64_t in_bfloat16) {
    const uint16_t *halves = tensor;
    if (in_bfloat16) EACH(place, count) row[place] = from_bits((uint32_t)halves[start + place] << 16);
    else EACH(place, count) row[place] = ((const float *)tensor)[start + place];
}

INLINE void write_row(const float *restrict row, void *restrict tensor, int64_t start,
                      int64_t count, int64_t in_bfloat16) {
    if (in_bfloat16) EACH(place, count) ((uint16_t *)tensor)[start + place] = to_bfloat16(row[place]);
    else EACH(place, count) ((float *)tensor)[start + place] = row[place];
}

/* exp(x) for x <= 0, to about 2e-7 of its value. It stops at 2^-64, as denormals are slow. */
INLINE float exp_of_negative(float x) {
    /* Compared as floats, this would become a branch, and no loop around it a vector. */
    uint32_t bits = bits_of(x * 1.442695041f), lowest = bits_of(-64.0f);
    float power = from_bits(bits < lowest ? bits : lowest);
    int32_t whole = (int32_t)(power - 0.5f);
    float rest = power - (float)whole;
    /* A least-squares fit of 2^rest, from -1/2 to 1/2. */
    float series = 0.00132186725f;
    series = series * rest + 0.00967169794f;
    series = series * rest + 0.0555089295f;
    series = series * rest + 0.24022238f;
    series = series * rest + 0.693146856f;
    return (series * rest + 1.0f) * from_bits((uint32_t)(whole + 127) << 23);
}

INLINE float maximum(const float *values, int64_t count) {
    float top = -INFINITY;
    int64_t done = 0;
    if (count >= LANES) {
        float tops[LANES];
        EACH(lane, LANES) tops[lane] = top;
        for (; done + LANES <= count; done += LANES)
            EACH(lane, LANES) {
                float value = values[done + lane];
                tops[lane] = value > tops[lane] ? value : tops[lane];
            }
        EACH(lane, LANES) top = tops[lane] > top ? tops[lane] : top;
    }
    for (; done < count; done++) top = values[done] > top ? values[done] : top;
    return top;
}
