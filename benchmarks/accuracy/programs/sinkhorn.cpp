// Optimal transport with entropy: scales the rows and columns of a dense matrix in turn.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

static void scale_rows(int rows, int columns, const std::vector<float> &affinity,
                       const std::vector<float> &v, std::vector<float> &u) {
    for (int i = 0; i < rows; i++) { // kernel: scale_rows
        float total = 0;
        for (int j = 0; j < columns; j++)
            total += affinity[i * columns + j] * v[j];
        u[i] = 1 / (rows * total);
    }
}

static void scale_columns(int rows, int columns, const std::vector<float> &affinity,
                          const std::vector<float> &u, std::vector<float> &v) {
    for (int j = 0; j < columns; j++) { // kernel: scale_columns
        float total = 0;
        for (int i = 0; i < rows; i++)
            total += affinity[i * columns + j] * u[i];
        v[j] = 1 / (columns * total);
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main() {
    const int rows = 1500, columns = 1100, rounds = 60;
    std::vector<float> from(2 * rows);
    std::vector<float> to(2 * columns);
    std::vector<float> affinity(rows * columns);
    std::vector<float> u(rows);
    std::vector<float> v(columns);
    for (float &x : from)
        x = uniform();
    for (float &x : to)
        x = 0.2 + 0.7 * uniform();
    for (float &x : v)
        x = 1;

    for (int i = 0; i < rows; i++) // kernel: affinities
        for (int j = 0; j < columns; j++) {
            const float dx = from[2 * i] - to[2 * j], dy = from[2 * i + 1] - to[2 * j + 1];
            affinity[i * columns + j] = std::exp(-20 * (dx * dx + dy * dy));
        }
    for (int round = 0; round < rounds; round++) {
        scale_rows(rows, columns, affinity, v, u);
        scale_columns(rows, columns, affinity, u, v);
    }

    double checksum = 0;
    for (int i = 0; i < rows; i++) {
        double element = 1e6 * u[i] * v[i % columns];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
