// Smooths a 12-bit image but keeps its edges, with tables of weights by distance and by contrast.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

static int clamped(int i, int size) {
    return i < 0 ? 0 : i >= size ? size - 1 : i;
}

static void smooth(int width, int height, int radius, const std::vector<float> &by_distance,
                   const std::vector<float> &by_contrast, const std::vector<uint16_t> &in,
                   std::vector<uint16_t> &out) {
    for (int y = 0; y < height; y++) // kernel: smooth
        for (int x = 0; x < width; x++) {
            const int centre = in[y * width + x];
            float total = 0, weights = 0;
            for (int dy = -radius; dy <= radius; dy++)
                for (int dx = -radius; dx <= radius; dx++) {
                    const int value = in[clamped(y + dy, height) * width + clamped(x + dx, width)];
                    const float weight =
                        by_distance[dy * dy + dx * dx] *
                        by_contrast[value > centre ? value - centre : centre - value];
                    total += weight * value;
                    weights += weight;
                }
            out[y * width + x] = uint16_t(total / weights + 0.5f);
        }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int radius = argc > 1 ? std::atoi(argv[1]) : 4, width = 1280, height = 720;
    std::vector<float> by_distance(2 * radius * radius + 1), by_contrast(4096);
    std::vector<uint16_t> noisy(width * height), clean(width * height);
    for (int i = 0; i < 2 * radius * radius + 1; i++)
        by_distance[i] = std::exp(-0.1 * i);
    for (int i = 0; i < 4096; i++)
        by_contrast[i] = 1 / (1 + 1e-4 * i * i);
    for (int i = 0; i < width * height; i++)
        noisy[i] = 2 * (i % width) + 400 * uniform();

    smooth(width, height, radius, by_distance, by_contrast, noisy, clean);

    double checksum = 0;
    for (int i = 0; i < width * height; i++) {
        double element = clean[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
