#include "port.h"

constexpr int n = 1000000, steps = 28;

struct Complex {
    double re, im;
};

__global__ void turn_phase(int m, double dt, const float *__restrict__ trap,
                           Complex *__restrict__ psi) {
    int i = thread_index();
    if (i >= m)
        return;
    Complex z = psi[i];
    double angle = -dt * (trap[i] + z.re * z.re + z.im * z.im), c = cos(angle), s = sin(angle);
    psi[i] = {z.re * c - z.im * s, z.re * s + z.im * c};
}

double run_port() {
    auto psi = allocate<Complex>(n);
    auto trap = allocate<float>(n);
    for (int i = 0; i < n; i++)
        psi[i] = {uniform(), 0.5};
    for (int i = 0; i < n; i++)
        trap[i] = 10 * uniform();

    Mirror d_psi(psi, n);
    Mirror d_trap(trap, n);
    copy_in(d_psi, d_trap);
    for (int step = 0; step < steps; step++)
        launch(turn_phase, n, n, 0.05, d_trap, d_psi);
    copy_out(d_psi);

    return checksum(n, [&](int i) { return psi[i].re; });
}
