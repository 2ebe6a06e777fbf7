#include "port.h"

constexpr int n = 600000, steps = 40;

__global__ void load(int m, const double *__restrict__ strain, double *__restrict__ stress,
                     double *__restrict__ strength) {
    int p = thread_index();
    if (p >= m)
        return;
    double trial[6], normal = 0, shear = 0;
    for (int c = 0; c < 6; c++)
        trial[c] = stress[c * m + p] + 0.1 * strain[c * m + p];
    double mean = (trial[0] + trial[1] + trial[2]) / 3;
    for (int c = 0; c < 3; c++) {
        trial[c] -= mean;
        normal += trial[c] * trial[c];
        shear += trial[c + 3] * trial[c + 3];
    }
    double mises = sqrt(1.5 * normal + 3 * shear);
    if (mises > strength[p]) {
        strength[p] += 0.1 * (mises - strength[p]);
        for (int c = 0; c < 6; c++)
            trial[c] *= strength[p] / mises;
    }
    for (int c = 0; c < 6; c++)
        stress[c * m + p] = trial[c];
}

double run_port() {
    auto strain = allocate<double>(6 * n);
    auto stress = allocate<double>(6 * n);
    auto strength = allocate<double>(n);
    for (int i = 0; i < 6 * n; i++)
        strain[i] = uniform() - 0.5;
    for (int i = 0; i < 6 * n; i++)
        stress[i] = 0;
    for (int i = 0; i < n; i++)
        strength[i] = 1 + 3 * uniform();

    Mirror d_strain(strain, 6 * n);
    Mirror d_stress(stress, 6 * n);
    Mirror d_strength(strength, n);
    copy_in(d_strain, d_stress, d_strength);
    for (int step = 0; step < steps; step++)
        launch(load, n, n, d_strain, d_stress, d_strength);
    copy_out(d_stress);

    return checksum(6 * n, [&](int i) { return stress[i]; });
}
