// The maximum of each overlapping 3 x 3 window, at a stride of two, and where it was found.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void pool(int planes, int size, int half, const float *in, float *out, uint8_t *where) {
    for (int p = 0; p < planes; p++) // kernel: pool
        for (int y = 0; y < half; y++)
            for (int x = 0; x < half; x++) {
                float best = -1;
                int found = 0;
                for (int dy = 0; dy < 3; dy++)
                    for (int dx = 0; dx < 3; dx++) {
                        const float value = in[(p * size + 2 * y + dy) * size + 2 * x + dx];
                        if (value > best) {
                            best = value;
                            found = 3 * dy + dx;
                        }
                    }
                out[(p * half + y) * half + x] = best;
                where[(p * half + y) * half + x] = found;
            }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int size = argc > 1 ? std::atoi(argv[1]) : 55, half = size / 2, planes = 2048,
              rounds = 16;
    std::vector<float> maps(planes * size * size), pooled(planes * half * half);
    std::vector<uint8_t> where(planes * half * half);
    for (int i = 0; i < planes * size * size; i++)
        maps[i] = uniform();

    for (int round = 0; round < rounds; round++)
        pool(planes, size, half, maps.data(), pooled.data(), where.data());

    double checksum = 0;
    for (int i = 0; i < planes * half * half; i++) {
        double element = pooled[i] + where[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
