#include "port.h"

#define LENGTH 16

__global__ void match(int n, int count, const char *text, const char *motifs, short *longest) {
    int i = thread_index();
    if (i >= n)
        return;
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

double run_port() {
    int n = 2000000, count = 100;
    auto text = allocate<char>(n + LENGTH);
    auto motifs = allocate<char>(count * LENGTH);
    auto longest = allocate<short>(n);
    for (int i = 0; i < n + LENGTH; i++)
        text[i] = "ACGT"[(int)(4 * uniform())];
    for (int i = 0; i < count * LENGTH; i++)
        motifs[i] = "ACGT"[(int)(4 * uniform())];

    Mirror d_text(text, n + LENGTH);
    Mirror d_motifs(motifs, count * LENGTH);
    Mirror d_longest(longest, n);
    copy_in(d_text, d_motifs);
    launch(match, n, n, count, d_text, d_motifs, d_longest);
    copy_out(d_longest);

    return checksum(n, [&](int i) { return longest[i]; });
}
