#include "port.h"

constexpr int n = 6000;

__device__ double boys(double t) {
    if (t > 20)
        return 0.886226925452758 / sqrt(t);
    return 0.886226925452758 * erf(sqrt(t)) / sqrt(t);
}

__global__ void integrate(int m, const double *__restrict__ cloud, double *__restrict__ energy) {
    int p = thread_index();
    if (p >= m)
        return;
    const double *a = cloud + 5 * p;
    double total = 0;
    for (int q = 0; q < p; q++) {
        const double *b = cloud + 5 * q;
        if (a[4] * b[4] < 1.5)
            continue;
        double reduced = a[3] * b[3] / (a[3] + b[3]), squared = 0;
        for (int d = 0; d < 3; d++)
            squared += (a[d] - b[d]) * (a[d] - b[d]);
        total += b[4] * sqrt(reduced) * boys(reduced * squared);
    }
    energy[p] = a[4] * total;
}

double run_port() {
    auto cloud = allocate<double>(5 * n);
    auto energy = allocate<double>(n);
    for (int i = 0; i < 5 * n; i++)
        cloud[i] = 0.1 + 4 * uniform();

    Mirror d_cloud(cloud, 5 * n);
    Mirror d_energy(energy, n);
    copy_in(d_cloud);
    launch(integrate, n, n, d_cloud, d_energy);
    copy_out(d_energy);

    return checksum(n, [&](int i) { return energy[i]; });
}
