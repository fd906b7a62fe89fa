/* SHA-256, as FIPS 180-4 defines it. */
#ifndef RUNNER_SHA256_H
#define RUNNER_SHA256_H

#include <stddef.h>
#include <stdint.h>

enum { SHA256_WORDS = 8, SHA256_BLOCK_BYTES = 64, SHA256_DIGITS = 64 };

typedef struct {
    uint32_t state[SHA256_WORDS];
    uint64_t length; /* in bytes */
    unsigned char block[SHA256_BLOCK_BYTES];
} sha256;

typedef struct {
    char hex[SHA256_DIGITS + 1];
} digest;

sha256 sha256_start(void);
void sha256_add(sha256 *hash, const void *bytes, size_t count);
digest sha256_finish(sha256 hash);

digest sha256_of(const void *bytes, size_t count);

#endif
