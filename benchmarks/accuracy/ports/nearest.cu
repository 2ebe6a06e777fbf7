#include "port.h"

constexpr int kept = 16;

struct Point {
    float x, y, z;
};

__global__ void search(int queries, int n, const Point *query, const Point *cloud, float *spacing) {
    int q = thread_index();
    if (q >= queries)
        return;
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

double run_port() {
    const int queries = 12000, n = 14000;
    std::vector<Point> query(queries), cloud(n);
    std::vector<float> spacing(queries);
    for (int i = 0; i < queries; i++)
        query[i] = {float(uniform()), float(uniform()), float(uniform())};
    for (int i = 0; i < n; i++)
        cloud[i] = {float(uniform()), float(uniform()), float(uniform())};

    Mirror d_query(query);
    Mirror d_cloud(cloud);
    Mirror d_spacing(spacing);
    copy_in(d_query, d_cloud);
    launch(search, queries, queries, n, d_query, d_cloud, d_spacing);
    copy_out(d_spacing);

    return checksum(queries, [&](int i) { return spacing[i]; });
}
