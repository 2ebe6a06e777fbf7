// The Canberra distance between every row of one table and every row of another.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void compare_rows(int n, int m, int features, const std::vector<float> &a,
                         const std::vector<float> &b, std::vector<float> &distance) {
    for (int i = 0; i < n; i++) // kernel: compare_rows
        for (int j = 0; j < m; j++) {
            float total = 0;
            for (int f = 0; f < features; f++) {
                const float x = a[i * features + f], y = b[j * features + f];
                total += std::fabs(x - y) / (x + y);
            }
            distance[i * m + j] = total;
        }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int features = argc > 1 ? std::atoi(argv[1]) : 90, n = 1500, m = 1700;
    std::vector<float> a(n * features), b(m * features), distance(n * m);
    for (int i = 0; i < n * features; i++)
        a[i] = 0.1 + uniform();
    for (int i = 0; i < m * features; i++)
        b[i] = 0.1 + uniform();

    compare_rows(n, m, features, a, b, distance);

    double checksum = 0;
    for (int i = 0; i < n * m; i++) {
        double element = distance[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
