// At each position of a genome, the longest match with any of a set of motifs.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH 16

static void match(int n, int count, const char *text, const char *motifs, short *longest) {
    for (int i = 0; i < n; i++) { // kernel: match
        int best = 0;
        for (int m = 0; m < count; m++) {
            int k = 0;
            while (k < LENGTH && text[i + k] == motifs[m * LENGTH + k])
                k++;
            if (k > best)
                best = k;
        }
        longest[i] = best;
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 2000000, count = 100;
    char *text = malloc(sizeof *text * (n + LENGTH));
    char *motifs = malloc(sizeof *motifs * count * LENGTH);
    short *longest = malloc(sizeof *longest * n);
    for (int i = 0; i < n + LENGTH; i++)
        text[i] = "ACGT"[(int)(4 * uniform())];
    for (int i = 0; i < count * LENGTH; i++)
        motifs[i] = "ACGT"[(int)(4 * uniform())];

    match(n, count, text, motifs, longest);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = longest[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(text);
    free(motifs);
    free(longest);
    return 0;
}
