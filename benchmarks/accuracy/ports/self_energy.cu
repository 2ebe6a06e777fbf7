#include "port.h"

constexpr int waves = 600, poles = 900, bands = 120;

struct Complex {
    double re, im;
};

__device__ Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
}

__device__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

__global__ void screen(int nw, int np, int nb, const Complex *__restrict__ pole,
                       const Complex *__restrict__ overlap, const double *__restrict__ energy,
                       double *__restrict__ shift) {
    int id = thread_index();
    if (id >= nb * nw)
        return;
    int b = id / nw, g = id % nw;
    Complex total{};
    for (int p = 0; p < np; p++) {
        Complex gap{energy[b] - pole[g * np + p].re, -pole[g * np + p].im};
        double squared = gap.re * gap.re + gap.im * gap.im;
        if (squared > 0.04) {
            Complex term = pole[g * np + p] * Complex{gap.re, -gap.im} * overlap[b * np + p];
            total = total + Complex{term.re * (1 / squared), term.im * (1 / squared)};
        }
    }
    shift[b * nw + g] = total.re + total.im;
}

double run_port() {
    auto pole = allocate<Complex>(poles * waves);
    auto overlap = allocate<Complex>(poles * bands);
    auto energy = allocate<double>(bands);
    auto shift = allocate<double>(waves * bands);
    for (int i = 0; i < poles * waves; i++)
        pole[i] = {2 * uniform(), 0.1};
    for (int i = 0; i < poles * bands; i++)
        overlap[i] = {0.5, uniform()};
    for (int i = 0; i < bands; i++)
        energy[i] = 3 * uniform();

    Mirror d_pole(pole, poles * waves);
    Mirror d_overlap(overlap, poles * bands);
    Mirror d_energy(energy, bands);
    Mirror d_shift(shift, waves * bands);
    copy_in(d_pole, d_overlap, d_energy);
    launch(screen, bands * waves, waves, poles, bands, d_pole, d_overlap, d_energy, d_shift);
    copy_out(d_shift);

    return checksum(waves * bands, [&](int i) { return shift[i]; });
}
