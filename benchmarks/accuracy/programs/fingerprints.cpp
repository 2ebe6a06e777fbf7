// Counts, for each molecule, the later ones whose bit fingerprints are similar to its own.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int words = 4;

struct Fingerprint {
    uint64_t bits[words];
};

static bool similar(const Fingerprint &a, const Fingerprint &b) {
    int both = 0, either = 0;
    for (int w = 0; w < words; w++) {
        both += __builtin_popcountll(a.bits[w] & b.bits[w]);
        either += __builtin_popcountll(a.bits[w] | b.bits[w]);
    }
    return 8 * both > 3 * either;
}

static void count_similar(int n, const std::vector<Fingerprint> &prints,
                          std::vector<int> &neighbours) {
    for (int i = 0; i < n; i++) { // kernel: count_similar
        int count = 0;
        for (int j = i + 1; j < n; j++)
            count += similar(prints[i], prints[j]);
        neighbours[i] = count;
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 6000;
    std::vector<Fingerprint> prints(n);
    std::vector<int> neighbours(n);
    for (Fingerprint &print : prints)
        for (uint64_t &word : print.bits)
            for (int part = 0; part < 4; part++)
                word = word << 16 | uint64_t(65536 * uniform());

    count_similar(n, prints, neighbours);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = neighbours[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
