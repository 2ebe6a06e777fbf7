#include "port.h"

constexpr int words = 4;

struct Fingerprint {
    uint64_t bits[words];
};

__device__ bool similar(const Fingerprint &a, const Fingerprint &b) {
    int both = 0, either = 0;
    for (int w = 0; w < words; w++) {
        both += __popcll(a.bits[w] & b.bits[w]);
        either += __popcll(a.bits[w] | b.bits[w]);
    }
    return 8 * both > 3 * either;
}

__global__ void count_similar(int n, const Fingerprint *prints, int *neighbours) {
    int i = thread_index();
    if (i >= n)
        return;
    int count = 0;
    for (int j = i + 1; j < n; j++)
        count += similar(prints[i], prints[j]);
    neighbours[i] = count;
}

double run_port() {
    const int n = 6000;
    std::vector<Fingerprint> prints(n);
    std::vector<int> neighbours(n);
    for (Fingerprint &print : prints)
        for (uint64_t &word : print.bits)
            for (int part = 0; part < 4; part++)
                word = word << 16 | uint64_t(65536 * uniform());

    Mirror d_prints(prints);
    Mirror d_neighbours(neighbours);
    copy_in(d_prints);
    launch(count_similar, n, n, d_prints, d_neighbours);
    copy_out(d_neighbours);

    return checksum(n, [&](int i) { return neighbours[i]; });
}
