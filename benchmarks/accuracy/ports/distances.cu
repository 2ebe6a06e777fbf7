#include "port.h"

__global__ void compare_rows(int n, int m, int features, const float *a, const float *b,
                             float *distance) {
    int id = thread_index();
    if (id >= n * m)
        return;
    int i = id / m, j = id % m;
    float total = 0;
    for (int f = 0; f < features; f++) {
        const float x = a[i * features + f], y = b[j * features + f];
        total += std::fabs(x - y) / (x + y);
    }
    distance[i * m + j] = total;
}

double run_port() {
    const int features = 90, n = 1500, m = 1700;
    std::vector<float> a(n * features), b(m * features), distance(n * m);
    for (int i = 0; i < n * features; i++)
        a[i] = 0.1 + uniform();
    for (int i = 0; i < m * features; i++)
        b[i] = 0.1 + uniform();

    Mirror d_a(a);
    Mirror d_b(b);
    Mirror d_distance(distance);
    copy_in(d_a, d_b);
    launch(compare_rows, n * m, n, m, features, d_a, d_b, d_distance);
    copy_out(d_distance);

    return checksum(n * m, [&](int i) { return distance[i]; });
}
