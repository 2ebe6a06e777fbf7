#include "port.h"

constexpr int waves = 128, latitudes = 192, levels = 24, steps = 6;
constexpr int modes = waves * (waves + 1) / 2;

__global__ void synthesise(double weight, const int *__restrict__ start,
                           const double *__restrict__ p, const double *__restrict__ spectrum,
                           double *__restrict__ fourier) {
    int id = thread_index();
    if (id >= levels * waves * latitudes)
        return;
    int k = 1 + id / latitudes / waves, m = 1 + id / latitudes % waves, j = 1 + id % latitudes;
    double re, im;
    re = 0;
    im = 0;
    for (int l = start[m - 1]; l <= start[m - 1] + waves - m; l++) {
        re = re + p[(l - 1) * latitudes + j - 1] * spectrum[((k - 1) * modes + l - 1) * 2];
        im = im + p[(l - 1) * latitudes + j - 1] * spectrum[((k - 1) * modes + l - 1) * 2 + 1];
    }
    fourier[(((k - 1) * waves + m - 1) * latitudes + j - 1) * 2] =
        fourier[(((k - 1) * waves + m - 1) * latitudes + j - 1) * 2] + weight * re;
    fourier[(((k - 1) * waves + m - 1) * latitudes + j - 1) * 2 + 1] =
        fourier[(((k - 1) * waves + m - 1) * latitudes + j - 1) * 2 + 1] + weight * im;
}

double run_port() {
    auto p = allocate<double>(latitudes * modes);
    auto spectrum = allocate<double>(2 * modes * levels);
    auto fourier = allocate<double>(2 * latitudes * waves * levels);
    auto start = allocate<int>(waves);
    start[0] = 1;
    for (int m = 2; m <= waves; m++) {
        start[m - 1] = start[m - 2] + waves - m + 2;
    }
    for (int l = 1; l <= modes; l++) {
        for (int j = 1; j <= latitudes; j++) {
            p[(l - 1) * latitudes + j - 1] = uniform() - 0.5;
        }
        for (int k = 1; k <= levels; k++) {
            spectrum[((k - 1) * modes + l - 1) * 2] = uniform();
            spectrum[((k - 1) * modes + l - 1) * 2 + 1] = uniform() - 0.5;
        }
    }
    std::fill_n(fourier, 2 * latitudes * waves * levels, 0);

    Mirror d_p(p, latitudes * modes);
    Mirror d_spectrum(spectrum, 2 * modes * levels);
    Mirror d_fourier(fourier, 2 * latitudes * waves * levels);
    Mirror d_start(start, waves);
    copy_in(d_start, d_p, d_spectrum, d_fourier);
    for (int step = 1; step <= steps; step++) {
        launch(synthesise, levels * waves * latitudes, 1.0 / step, d_start, d_p, d_spectrum,
               d_fourier);
    }
    copy_out(d_fourier);

    return checksum(2 * latitudes * waves * levels, [&](int i) { return fourier[i]; });
}
