#include "port.h"

constexpr int antennas = 64, beams = 28, samples = 800, channels = 128;

struct Complex {
    float re, im;
};

__device__ Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
}

__device__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

__global__ void form_beams(const Complex *__restrict__ weight, const Complex *__restrict__ signal,
                           float *__restrict__ power) {
    int id = thread_index();
    if (id >= channels * samples * beams)
        return;
    int c = id / (samples * beams), t = id / beams % samples, b = id % beams;
    Complex total{};
    for (int a = 0; a < antennas; a++)
        total = total +
                weight[(c * antennas + a) * beams + b] * signal[(c * samples + t) * antennas + a];
    power[id] = total.re * total.re + total.im * total.im;
}

double run_port() {
    auto weight = allocate<Complex>(beams * antennas * channels);
    auto signal = allocate<Complex>(antennas * samples * channels);
    auto power = allocate<float>(beams * samples * channels);
    for (int i = 0; i < beams * antennas * channels; i++)
        weight[i] = {float(uniform() - 0.5), 0.25f};
    for (int i = 0; i < antennas * samples * channels; i++)
        signal[i] = {0.1f, float(uniform() - 0.5)};

    Mirror d_weight(weight, beams * antennas * channels);
    Mirror d_signal(signal, antennas * samples * channels);
    Mirror d_power(power, beams * samples * channels);
    copy_in(d_weight, d_signal);
    launch(form_beams, channels * samples * beams, d_weight, d_signal, d_power);
    copy_out(d_power);

    return checksum(beams * samples * channels, [&](int i) { return power[i]; });
}
