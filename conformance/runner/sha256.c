#include "sha256.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 64, BLOCK_WORDS = 16, WORD_DIGITS = 8, LENGTH_BYTES = 8, END_MARK = 0x80 };

/* The standard's constants are the first 32 fraction bits of square and cube roots of primes. */
static uint32_t initial_state[SHA256_WORDS], round_constants[ROUNDS];

static uint32_t root_fraction(unsigned prime, int degree)
{
    __extension__ typedef unsigned __int128 wide;
    uint64_t root = 0; /* times 2³²; every one is below 8 */
    for (uint64_t bit = 4ULL << 32; bit; bit >>= 1) {
        wide power = 1;
        for (int i = 0; i < degree; i++)
            power *= root | bit;
        if (power <= (wide)prime << 32 * degree)
            root |= bit;
    }
    return (uint32_t)root;
}

static bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static void derive_constants(void)
{
    unsigned prime = 2;
    for (int i = 0; i < ROUNDS; i++, prime++) {
        while (!is_prime(prime))
            prime++;
        if (i < SHA256_WORDS)
            initial_state[i] = root_fraction(prime, 2);
        round_constants[i] = root_fraction(prime, 3);
    }
}

#define ROTATE(x, count) ((x) >> (count) | (x) << (32 - (count)))

/* The names and the shift counts are those of sections 4.1.2 and 6.2.2. */
static void compress(uint32_t state[SHA256_WORDS], const unsigned char *block)
{
    uint32_t w[ROUNDS];
    for (int t = 0; t < BLOCK_WORDS; t++, block += sizeof *w)
        w[t] = (uint32_t)block[0] << 24 | (uint32_t)(block[1] << 16 | block[2] << 8 | block[3]);
    for (int t = BLOCK_WORDS; t < ROUNDS; t++) {
        uint32_t sigma0 = ROTATE(w[t - 15], 7) ^ ROTATE(w[t - 15], 18) ^ w[t - 15] >> 3;
        uint32_t sigma1 = ROTATE(w[t - 2], 17) ^ ROTATE(w[t - 2], 19) ^ w[t - 2] >> 10;
        w[t] = sigma1 + w[t - 7] + sigma0 + w[t - 16];
    }

    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int t = 0; t < ROUNDS; t++) {
        uint32_t choice = (e & f) ^ (~e & g);
        uint32_t majority = (a & b) ^ (a & c) ^ (b & c);
        uint32_t t1 =
            h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + choice + round_constants[t] + w[t];
        uint32_t t2 = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + majority;
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    const uint32_t last[SHA256_WORDS] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < SHA256_WORDS; i++)
        state[i] += last[i];
}

sha256 sha256_start(void)
{
    if (!initial_state[0])
        derive_constants();
    sha256 hash = {.length = 0};
    memcpy(hash.state, initial_state, sizeof hash.state);
    return hash;
}

void sha256_add(sha256 *hash, const void *bytes, size_t count)
{
    for (const unsigned char *next = bytes; count;) {
        size_t filled = hash->length % SHA256_BLOCK_BYTES;
        size_t room = SHA256_BLOCK_BYTES - filled;
        size_t taken = count < room ? count : room;
        memcpy(hash->block + filled, next, taken);
        if (taken == room)
            compress(hash->state, hash->block);
        hash->length += taken;
        next += taken;
        count -= taken;
    }
}

static void add_byte(sha256 *hash, unsigned char byte) { sha256_add(hash, &byte, 1); }

digest sha256_finish(sha256 hash)
{
    uint64_t bits = 8 * hash.length;
    add_byte(&hash, END_MARK);
    while ((hash.length + LENGTH_BYTES) % SHA256_BLOCK_BYTES)
        add_byte(&hash, 0);
    for (int i = LENGTH_BYTES - 1; i >= 0; i--)
        add_byte(&hash, (unsigned char)(bits >> 8 * i));

    digest result;
    for (int i = 0; i < SHA256_WORDS; i++)
        snprintf(result.hex + WORD_DIGITS * i, WORD_DIGITS + 1, "%08" PRIx32, hash.state[i]);
    return result;
}

digest sha256_of(const void *bytes, size_t count)
{
    sha256 hash = sha256_start();
    sha256_add(&hash, bytes, count);
    return sha256_finish(hash);
}
