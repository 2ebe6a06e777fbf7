#include "port.h"

template <class T> __device__ T square(T x) {
    return x * x;
}

constexpr int n = 384, steps = 200;
constexpr double dt = 0.05;

__device__ double sigmoid(double x, double half, double width) {
    double answer;
    answer = 1 / (1 + std::exp((half - x) / width));
    return answer;
}

__global__ void react(const double *__restrict__ v, const double *__restrict__ closing,
                      double *__restrict__ gate, double *__restrict__ excited) {
    int id = thread_index();
    if (id >= n * n)
        return;
    int j = 1 + id / n, i = 1 + id % n;
    double steady, tau, inward;
    steady = 1 - sigmoid(v[(j - 1) * n + i - 1], 0.13, 0.02);
    tau = closing[(j - 1) * n + i - 1] + (120 - closing[(j - 1) * n + i - 1]) * steady;
    gate[(j - 1) * n + i - 1] = steady + (gate[(j - 1) * n + i - 1] - steady) * std::exp(-dt / tau);
    inward = gate[(j - 1) * n + i - 1] * square(v[(j - 1) * n + i - 1]) *
             (1 - v[(j - 1) * n + i - 1]) / 0.3;
    excited[(j - 1) * n + i - 1] =
        v[(j - 1) * n + i - 1] + dt * (inward - v[(j - 1) * n + i - 1] / 6);
}

__global__ void couple(const double *__restrict__ excited, double *__restrict__ v) {
    int id = thread_index();
    if (id >= (n - 2) * (n - 2))
        return;
    int j = 2 + id / (n - 2), i = 2 + id % (n - 2);
    v[(j - 1) * n + i - 1] = excited[(j - 1) * n + i - 1] +
                             0.2 * (excited[(j - 1) * n + i - 2] -
                                    2 * excited[(j - 1) * n + i - 1] + excited[(j - 1) * n + i]) +
                             0.05 * (excited[(j - 2) * n + i - 1] -
                                     2 * excited[(j - 1) * n + i - 1] + excited[j * n + i - 1]);
}

double run_port() {
    auto v = allocate<double>(n * n);
    auto excited = allocate<double>(n * n);
    auto gate = allocate<double>(n * n);
    auto closing = allocate<double>(n * n);
    for (int j = 1; j <= n; j++) {
        for (int i = 1; i <= n; i++) {
            v[(j - 1) * n + i - 1] = (i < 30 || j < 20 ? 0.8 : 0.01);
            gate[(j - 1) * n + i - 1] = 1;
            closing[(j - 1) * n + i - 1] = 140 + 20 * uniform();
        }
    }

    Mirror d_v(v, n * n);
    Mirror d_excited(excited, n * n);
    Mirror d_gate(gate, n * n);
    Mirror d_closing(closing, n * n);
    copy_in(d_v, d_gate, d_closing);
    for (int step = 1; step <= steps; step++) {
        launch(react, n * n, d_v, d_closing, d_gate, d_excited);
        launch(couple, (n - 2) * (n - 2), d_excited, d_v);
    }
    copy_out(d_v);

    return checksum(n * n, [&](int i) { return v[i]; });
}
