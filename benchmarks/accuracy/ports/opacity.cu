#include "port.h"

constexpr int cells = 1000000, rows = 200, columns = 300, materials = 12, steps = 10;

__global__ void look_up(const double *__restrict__ table, const int *__restrict__ material,
                        const double *__restrict__ share, const double *__restrict__ density,
                        const double *__restrict__ heat, double *__restrict__ kappa) {
    int c = 1 + thread_index();
    if (c >= cells + 1)
        return;
    double x, y, total;
    int i, j, m;
    x = std::fmin(std::fmax(100 + 20 * std::log(density[c - 1]), 1.0), rows - 1.0);
    y = std::fmin(std::fmax(30 * std::log(heat[c - 1]), 1.0), columns - 1.0);
    i = int(x);
    j = int(y);
    x = x - i;
    y = y - j;
    total = 0;
    for (int k = 1; k <= 3; k++) {
        m = material[(c - 1) * 3 + k - 1];
        total =
            total + share[(c - 1) * 3 + k - 1] *
                        ((1 - y) * ((1 - x) * table[((m - 1) * columns + j - 1) * rows + i - 1] +
                                    x * table[((m - 1) * columns + j - 1) * rows + i]) +
                         y * ((1 - x) * table[((m - 1) * columns + j) * rows + i - 1] +
                              x * table[((m - 1) * columns + j) * rows + i]));
    }
    kappa[c - 1] = total;
}

__global__ void cool(const double *__restrict__ kappa, double *__restrict__ heat) {
    int c = 1 + thread_index();
    if (c >= cells + 1)
        return;
    heat[c - 1] = heat[c - 1] / (1 + 0.01 * kappa[c - 1]);
}

double run_port() {
    auto table = allocate<double>(rows * columns * materials);
    auto density = allocate<double>(cells);
    auto heat = allocate<double>(cells);
    auto share = allocate<double>(3 * cells);
    auto kappa = allocate<double>(cells);
    auto material = allocate<int>(3 * cells);
    for (int m = 1; m <= materials; m++) {
        for (int j = 1; j <= columns; j++) {
            for (int i = 1; i <= rows; i++) {
                table[((m - 1) * columns + j - 1) * rows + i - 1] = 1 + 0.1 * uniform() + 0.01 * i;
            }
        }
    }
    for (int c = 1; c <= cells; c++) {
        density[c - 1] = std::exp(3 * std::sin(1e-4 * c) + uniform());
        heat[c - 1] = std::exp(5 + 2 * std::cos(3e-5 * c) + 2 * uniform());
        for (int k = 1; k <= 3; k++) {
            material[(c - 1) * 3 + k - 1] = 1 + ((c / 5000 + 4 * k) % materials);
            share[(c - 1) * 3 + k - 1] = uniform() / 2;
        }
    }

    Mirror d_table(table, rows * columns * materials);
    Mirror d_density(density, cells);
    Mirror d_heat(heat, cells);
    Mirror d_share(share, 3 * cells);
    Mirror d_kappa(kappa, cells);
    Mirror d_material(material, 3 * cells);
    copy_in(d_table, d_material, d_share, d_density, d_heat);
    for (int step = 1; step <= steps; step++) {
        launch(look_up, cells, d_table, d_material, d_share, d_density, d_heat, d_kappa);
        launch(cool, cells, d_kappa, d_heat);
    }
    copy_out(d_heat);

    return checksum(cells, [&](int i) { return heat[i]; });
}
