/* A fast 64-bit hash. It tells contents apart, and is no defence against a forger. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_mix(uint64_t state, uint64_t word) {
    __uint128_t product = (__uint128_t)(state ^ word ^ 0x2d358dccaa6c78a5u) * 0x9e3779b97f4a7c15u;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_bytes(const void *data, size_t size) {
    enum { LANES = 8, PAGE_BYTES = 4096 };
    uint64_t lanes[LANES] = {0}, words[LANES], hash = size;
    const char *at = data;
    for (; size >= sizeof words; at += sizeof words, size -= sizeof words) {
        /* The hardware does not fetch ahead into the next page. */
        __builtin_prefetch((const void *)((uintptr_t)at + PAGE_BYTES));
        memcpy(words, at, sizeof words);
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = hash_mix(lanes[lane], words[lane]);
    }
    memset(words, 0, sizeof words);
    if (size)
        memcpy(words, at, size);
    for (int lane = 0; lane < LANES; lane++)
        hash = hash_mix(hash, hash_mix(lanes[lane], words[lane]));
    return hash;
}
