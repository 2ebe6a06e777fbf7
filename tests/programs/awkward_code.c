/* Code that a rewriter can get wrong: live flags, the red zone, jump tables and short jumps. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The carry is live through the whole loop, and a value waits in the red zone. */
__attribute__((noinline)) uint64_t add_wide(uint64_t *a, const uint64_t *b, uint64_t words) {
    uint64_t word, kept;
    __asm__("mov %[words], -8(%%rsp); xor %k[word], %k[word]; jrcxz 2f\n"
            "1: mov (%[b]), %[word]; adc %[word], (%[a]); jo 3f; nop\n"
            "3: lea 8(%[a]), %[a]; lea 8(%[b]), %[b]; loop 1b\n"
            "2: mov -8(%%rsp), %[kept]; adc $0, %[kept]"
            : [a] "+r"(a), [b] "+r"(b), [words] "+c"(words), [word] "=&r"(word), [kept] "=&r"(kept)
            :
            : "memory", "cc");
    return kept;
}

__attribute__((noinline)) long by_switch(const unsigned char *code, int length) {
    long value = 1;
    for (int at = 0; at < length; at++) // around the switch
        switch (code[at] % 7) {
        case 0:
            value += 3;
            break;
        case 1:
            value *= 5;
            /* fall through */
        case 2:
            value ^= at;
            break;
        case 3:
            value >>= 2;
            break;
        case 4:
            value -= code[at];
            break;
        case 5:
            value %= 1000003;
            break;
        }
    return value;
}

__attribute__((noinline)) unsigned long by_computed_goto(const unsigned char *code, int length) {
    static const void *const steps[] = {&&add, &&shift, &&flip};
    unsigned long value = 1;
#define NEXT goto *(length-- ? steps[*code++ % 3] : &&done)
    NEXT;
add:
    value += 17;
    NEXT;
shift:
    value = value << 3 | value >> 61;
    NEXT;
flip:
    value ^= 0x5555;
    NEXT;
done:
    return value;
}

__attribute__((noinline)) int tiny(int x) {
    return x;
}

__attribute__((noinline)) int tail_caller(int x) {
    return x % 2 ? tiny(x) : tiny(x + 1);
}

__attribute__((noinline)) int reads_gs(void) {
    volatile int never = 0;
    int value = 0;
    if (never)
        __asm__("mov %%gs:0, %0" : "=r"(value));
    return value;
}

int main(int count, char **arguments) {
    int rounds = atoi(arguments[1]);
    uint64_t a[64], b[64], total = count;
    unsigned char code[500];
    for (int i = 0; i < 64; i++)
        a[i] = b[i] = ~0ull / (i + 1);
    for (int i = 0; i < 500; i++)
        code[i] = i * 131 >> 2;
    for (int round = 0; round < rounds; round++) {
        total += add_wide(a, b, round % 65) + a[round % 64] + tail_caller(round) + reads_gs();
        total += by_switch(code, 500) + by_computed_goto(code, round % 500);
    }
    printf("%llu\n", (unsigned long long)total);
    return 0;
}
