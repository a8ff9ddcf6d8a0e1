/* The loops that the CPU model prices, as plain C for the compiler to vectorise, and microbenchmarks. */

#include <stdint.h>
#include <string.h>

#define BLOCK 128 /* Dimensions whose sums stay in registers. D is a multiple of it. */
#define SPAN 1024
#define EACH(i) for (int i = 0; i < BLOCK; i++)

/* A value times +1 or -1, without a branch. */
static inline int8_t bind(int8_t value, int8_t sign) {
    int8_t negative = -(sign < 0);
    return (value ^ negative) - negative;
}

/* Each level vector is preceded by its last `chunk` elements, so that a rotation is an offset. */
void direct(long rows, long features, long chunk, long dim, const uint8_t *codes, const int8_t *levels,
            const int8_t *positions, int16_t *out) {
    for (long row = 0; row < rows; row++, codes += features)
        for (long d = 0; d < dim; d += BLOCK) {
            int16_t total[BLOCK] = {0};
            for (long first = 0, c = 0; first < features; first += chunk, c++) {
                int8_t sum[BLOCK] = {0};
                for (long place = 0; place < chunk && first + place < features; place++) {
                    const int8_t *level = levels + codes[first + place] * (dim + chunk) + chunk - place + d;
                    EACH(i) sum[i] += level[i];
                }
                EACH(i) total[i] += bind(sum[i], positions[c * dim + d + i]);
            }
            memcpy(out + row * dim + d, total, sizeof total);
        }
}

/* Not inlined, as GCC would jam two chunks into one loop and then fail to vectorise it. */
__attribute__((noinline)) static void add_bound(long dim, const int8_t *entry, const int8_t *position,
                                                int16_t *restrict out) {
    for (long d = 0; d < dim; d++) out[d] += bind(entry[d], position[d]);
}

void table(long rows, long chunks, long dim, const int32_t *addresses, const int8_t *entries, const int8_t *positions,
           int16_t *out) {
    memset(out, 0, rows * dim * sizeof *out);
    for (long row = 0; row < rows; row++)
        for (long c = 0; c < chunks; c++)
            add_bound(dim, entries + addresses[row * chunks + c] * dim, positions + c * dim, out + row * dim);
}

/* Blocked as the model assumes: four queries share each load of a weight, and a span of them stays in L1. */
void search(long rows, long classes, long dim, const int16_t *queries, const int8_t *weights, int32_t *scores) {
    memset(scores, 0, rows * classes * sizeof *scores);
    for (long row = 0; row < rows; row += 4)
        for (long first = 0; first < dim; first += SPAN)
            for (long k = 0; k < classes; k++) {
                int32_t sums[4] = {0};
                for (long d = first; d < (first + SPAN < dim ? first + SPAN : dim); d++) {
                    int16_t weight = weights[k * dim + d];
                    for (int r = 0; r < 4; r++) sums[r] += queries[(row + r) * dim + d] * weight;
                }
                for (int r = 0; r < 4; r++) scores[(row + r) * classes + k] += sums[r];
            }
}

/* Microbenchmarks. Each goes `times` over `count` elements; the empty asm keeps the repeats. */

#define REPEAT for (long t = 0; t < times; t++, ({ __asm__ volatile("" ::: "memory"); }))
#define SUM(name, type, from)                                           \
    void name(long times, long count, const from *a, type *out) {       \
        REPEAT {                                                        \
            type sum[BLOCK] = {0};                                      \
            for (long d = 0; d < count; d += BLOCK) EACH(i) sum[i] += a[d + i]; \
            memcpy(out, sum, sizeof sum);                               \
        }                                                               \
    }

SUM(add8, int8_t, int8_t)
SUM(add16, int16_t, int8_t)

void mac16(long times, long count, const int16_t *a, int32_t *out) {
    REPEAT {
        int32_t sums[4] = {0};
        for (long d = 0; d < count / 4; d++)
            for (int r = 0; r < 4; r++) sums[r] += a[r * count / 4 + d] * a[d];
        memcpy(out, sums, sizeof sums);
    }
}
