// The mean distance to each query's nearest points, which are kept in order by insertion.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kept = 16;

struct Point {
    float x, y, z;
};

static void search(int queries, int n, const std::vector<Point> &query,
                   const std::vector<Point> &cloud, std::vector<float> &spacing) {
    for (int q = 0; q < queries; q++) { // kernel: search
        float best[kept];
        for (int k = 0; k < kept; k++)
            best[k] = 1e30f;
        for (int p = 0; p < n; p++) {
            const float dx = cloud[p].x - query[q].x, dy = cloud[p].y - query[q].y,
                        dz = cloud[p].z - query[q].z;
            const float squared = dx * dx + dy * dy + dz * dz;
            if (squared < best[kept - 1]) {
                int k = kept - 1;
                for (; k > 0 && best[k - 1] > squared; k--)
                    best[k] = best[k - 1];
                best[k] = squared;
            }
        }
        float total = 0;
        for (int k = 0; k < kept; k++)
            total += std::sqrt(best[k]);
        spacing[q] = total / kept;
    }
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int queries = argc > 1 ? std::atoi(argv[1]) : 12000, n = 14000;
    std::vector<Point> query(queries), cloud(n);
    std::vector<float> spacing(queries);
    for (int i = 0; i < queries; i++)
        query[i] = {float(uniform()), float(uniform()), float(uniform())};
    for (int i = 0; i < n; i++)
        cloud[i] = {float(uniform()), float(uniform()), float(uniform())};

    search(queries, n, query, cloud, spacing);

    double checksum = 0;
    for (int i = 0; i < queries; i++) {
        double element = spacing[i];
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
