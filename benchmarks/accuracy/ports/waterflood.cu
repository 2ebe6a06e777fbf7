#include "port.h"

__device__ double water_mobility(double s) {
    return s * s;
}

__device__ double oil_mobility(double s) {
    return 0.2 * (1 - s) * (1 - s);
}

__device__ double harmonic(double a, double b) {
    return 2 * a * b / (a + b);
}

__device__ double inflow(int c, int other, const double *mobility, const double *fraction,
                         const double *p) {
    double flow = harmonic(mobility[c], mobility[other]) * (p[other] - p[c]);
    return flow > 0 ? flow * (fraction[other] - fraction[c]) : 0;
}

__global__ void mobilities(int cells, const double *rock, const double *s, double *mobility,
                           double *fraction) {
    int c = thread_index();
    if (c >= cells)
        return;
    double water = water_mobility(s[c]), both = water + oil_mobility(s[c]);
    mobility[c] = rock[c] * both;
    fraction[c] = water / both;
}

__global__ void relax(int n, const double *mobility, const double *p, double *next) {
    int id = thread_index();
    if (id >= (n - 2) * (n - 2))
        return;
    int y = 1 + id / (n - 2), x = 1 + id % (n - 2);
    int c = y * n + x;
    double w = harmonic(mobility[c], mobility[c - 1]), e = harmonic(mobility[c], mobility[c + 1]);
    double s = harmonic(mobility[c], mobility[c - n]), t = harmonic(mobility[c], mobility[c + n]);
    next[c] = (w * p[c - 1] + e * p[c + 1] + s * p[c - n] + t * p[c + n]) / (w + e + s + t);
}

__global__ void transport(int n, const double *mobility, const double *fraction, const double *p,
                          double *s) {
    int id = thread_index();
    if (id >= (n - 2) * (n - 2))
        return;
    int y = 1 + id / (n - 2), x = 1 + id % (n - 2);
    int c = y * n + x;
    s[c] +=
        0.1 * (inflow(c, c - 1, mobility, fraction, p) + inflow(c, c + 1, mobility, fraction, p) +
               inflow(c, c - n, mobility, fraction, p) + inflow(c, c + n, mobility, fraction, p));
}

double run_port() {
    int n = 400, cells = n * n, steps = 30;
    auto rock = allocate<double>(cells);
    auto s = allocate<double>(cells);
    auto mobility = allocate<double>(cells);
    auto fraction = allocate<double>(cells);
    auto p = allocate<double>(cells);
    auto next = allocate<double>(cells);
    for (int c = 0; c < cells; c++) {
        rock[c] = 0.2 + uniform();
        s[c] = c % n % 50 < 3 ? 0.9 : 0.1;
        p[c] = next[c] = n - c % n;
    }

    Mirror d_rock(rock, cells);
    Mirror d_s(s, cells);
    Mirror d_mobility(mobility, cells);
    Mirror d_fraction(fraction, cells);
    Mirror d_p(p, cells);
    Mirror d_next(next, cells);
    copy_in(d_rock, d_s, d_p, d_next);
    for (int step = 0; step < steps; step++) {
        launch(mobilities, cells, cells, d_rock, d_s, d_mobility, d_fraction);
        for (int sweep = 0; sweep < 5; sweep++) {
            launch(relax, (n - 2) * (n - 2), n, d_mobility, d_p, d_next);
            launch(relax, (n - 2) * (n - 2), n, d_mobility, d_next, d_p);
        }
        launch(transport, (n - 2) * (n - 2), n, d_mobility, d_fraction, d_p, d_s);
    }
    copy_out(d_s);

    return checksum(cells, [&](int i) { return s[i]; });
}
