#include "port.h"

constexpr int cells = 400, angles = 32, groups = 48, sweeps = 80;

__global__ void emit(const double *__restrict__ scatter, const double *__restrict__ phi,
                     double *__restrict__ source) {
    int id = thread_index();
    if (id >= groups * cells)
        return;
    int g = 1 + id / cells, i = 1 + id % cells;
    double total;
    total = 1;
    for (int h = 1; h <= groups; h++) {
        total = total + scatter[(g - 1) * groups + h - 1] * phi[(h - 1) * cells + i - 1];
    }
    source[(g - 1) * cells + i - 1] = total / 2;
}

__global__ void sweep(const double *__restrict__ mu, const double *__restrict__ sigma,
                      const double *__restrict__ source, double *__restrict__ psi) {
    int id = thread_index();
    if (id >= groups * angles)
        return;
    int g = 1 + id / angles, a = 1 + id % angles;
    double edge, c, centre;
    int i;
    edge = 0;
    c = 40 * std::abs(mu[a - 1]);
    for (int k = 1; k <= cells; k++) {
        i = (mu[a - 1] > 0 ? k : cells + 1 - k);
        centre =
            (source[(g - 1) * cells + i - 1] + c * edge) / (sigma[(g - 1) * cells + i - 1] + c);
        edge = 2 * centre - edge;
        psi[((g - 1) * angles + a - 1) * cells + i - 1] = centre;
    }
}

__global__ void integrate(const double *__restrict__ psi, double *__restrict__ phi) {
    int id = thread_index();
    if (id >= groups * cells)
        return;
    int g = 1 + id / cells, i = 1 + id % cells;
    double total;
    total = 0;
    for (int a = 1; a <= angles; a++) {
        total = total + psi[((g - 1) * angles + a - 1) * cells + i - 1];
    }
    phi[(g - 1) * cells + i - 1] = 2 * total / angles;
}

double run_port() {
    auto psi = allocate<double>(cells * angles * groups);
    auto phi = allocate<double>(cells * groups);
    auto source = allocate<double>(cells * groups);
    auto sigma = allocate<double>(cells * groups);
    auto scatter = allocate<double>(groups * groups);
    auto mu = allocate<double>(angles);
    for (int a = 1; a <= angles; a++) {
        mu[a - 1] = (2 * a - 1.0) / angles - 1;
    }
    for (int g = 1; g <= groups; g++) {
        for (int i = 1; i <= cells; i++) {
            sigma[(g - 1) * cells + i - 1] = 1 + 0.2 * uniform();
        }
        for (int h = 1; h <= groups; h++) {
            scatter[(g - 1) * groups + h - 1] = 1.9 * uniform() / groups;
        }
    }
    std::fill_n(phi, cells * groups, 0);

    Mirror d_psi(psi, cells * angles * groups);
    Mirror d_phi(phi, cells * groups);
    Mirror d_source(source, cells * groups);
    Mirror d_sigma(sigma, cells * groups);
    Mirror d_scatter(scatter, groups * groups);
    Mirror d_mu(mu, angles);
    copy_in(d_mu, d_sigma, d_scatter, d_phi);
    for (int pass = 1; pass <= sweeps; pass++) {
        launch(emit, groups * cells, d_scatter, d_phi, d_source);
        launch(sweep, groups * angles, d_mu, d_sigma, d_source, d_psi);
        launch(integrate, groups * cells, d_psi, d_phi);
    }
    copy_out(d_phi);

    return checksum(cells * groups, [&](int i) { return phi[i]; });
}
