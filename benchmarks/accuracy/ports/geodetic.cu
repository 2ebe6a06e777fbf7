#include "port.h"

template <class T> __device__ T square(T x) {
    return x * x;
}

constexpr int n = 1500000, datums = 2;
constexpr double a = 6378137.0, b = 6356752.3142, e2 = 1 - b * b / (a * a);

__global__ void convert(double shift, const double *__restrict__ x, const double *__restrict__ y,
                        const double *__restrict__ z, double *__restrict__ place) {
    int i = 1 + thread_index();
    if (i >= n + 1)
        return;
    double p, theta, s, c, phi;
    p = std::sqrt(square(x[i - 1]) + square(y[i - 1]));
    theta = std::atan2((z[i - 1] + shift) * a, p * b);
    s = std::sin(theta);
    c = std::cos(theta);
    phi = std::atan2(z[i - 1] + shift + e2 / (1 - e2) * b * s * s * s, p - e2 * a * c * c * c);
    place[i - 1] = phi;
    place[1 * n + i - 1] = std::atan2(y[i - 1], x[i - 1]);
    place[2 * n + i - 1] =
        (p / std::cos(phi) - a / std::sqrt(1 - e2 * square(std::sin(phi)))) / 1000;
}

double run_port() {
    auto x = allocate<double>(n);
    auto y = allocate<double>(n);
    auto z = allocate<double>(n);
    auto place = allocate<double>(n * 3);
    double phi, east, radius;
    for (int i = 1; i <= n; i++) {
        phi = 0.7 + 0.2 * uniform();
        east = 0.3 * uniform();
        radius = 6368e3 + 3000 * uniform();
        x[i - 1] = radius * std::cos(phi) * std::cos(east);
        y[i - 1] = radius * std::cos(phi) * std::sin(east);
        z[i - 1] = radius * std::sin(phi);
    }

    Mirror d_x(x, n);
    Mirror d_y(y, n);
    Mirror d_z(z, n);
    Mirror d_place(place, n * 3);
    copy_in(d_x, d_y, d_z);
    for (int datum = 1; datum <= datums; datum++) {
        launch(convert, n, 10.0 * datum, d_x, d_y, d_z, d_place);
    }
    copy_out(d_place);

    return checksum(n * 3, [&](int i) { return place[i]; });
}
