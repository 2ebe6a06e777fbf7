#include "port.h"

constexpr int columns = 9000, levels = 72, bands = 48;

__global__ void radiate(int n, const double *__restrict__ mass,
                        const double *__restrict__ temperature,
                        const double *__restrict__ absorption, double *__restrict__ heating) {
    int c = thread_index();
    if (c >= n)
        return;
    double passed[levels], emitted[levels], gained[levels];
    for (int b = 0; b < bands; b++) {
        double flux = 0;
        for (int k = 0; k < levels; k++) {
            double square = temperature[k * n + c] * temperature[k * n + c];
            passed[k] = exp(-absorption[b] * mass[k * n + c]);
            emitted[k] = (1 - passed[k]) * 5.67e-8 * (square * square);
            gained[k] = (1 - passed[k]) * flux - 2 * emitted[k];
            flux = passed[k] * flux + emitted[k];
        }
        for (int k = levels - 1; k >= 0; k--) {
            heating[k * n + c] = heating[k * n + c] + gained[k] + (1 - passed[k]) * flux;
            flux = passed[k] * flux + emitted[k];
        }
    }
}

double run_port() {
    auto mass = allocate<double>(columns * levels);
    auto temperature = allocate<double>(columns * levels);
    auto heating = allocate<double>(columns * levels);
    auto absorption = allocate<double>(bands);
    for (int i = 0; i < columns * levels; i++)
        mass[i] = uniform();
    for (int i = 0; i < columns * levels; i++)
        temperature[i] = 201 + i / columns + 20 * uniform();
    for (int i = 0; i < columns * levels; i++)
        heating[i] = 0;
    for (int i = 0; i < bands; i++)
        absorption[i] = uniform();

    Mirror d_mass(mass, columns * levels);
    Mirror d_temperature(temperature, columns * levels);
    Mirror d_heating(heating, columns * levels);
    Mirror d_absorption(absorption, bands);
    copy_in(d_mass, d_temperature, d_absorption, d_heating);
    launch(radiate, columns, columns, d_mass, d_temperature, d_absorption, d_heating);
    copy_out(d_heating);

    return checksum(columns * levels, [&](int i) { return heating[i]; });
}
