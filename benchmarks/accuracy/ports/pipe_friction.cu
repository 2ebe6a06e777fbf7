#include "port.h"

template <class T> __device__ T square(T x) {
    return x * x;
}

constexpr int pipes = 300000, hours = 6;

__device__ double colebrook(double reynolds, double relative) {
    double x, previous;
    double answer;
    x = 7;
    for (int pass = 1; pass <= 50; pass++) {
        previous = x;
        x = -2 * std::log10(relative / 3.7 + 2.51 * x / reynolds);
        if (std::abs(x - previous) < 1e-9)
            break;
    }
    answer = 1 / square(x);
    return answer;
}

__global__ void head_loss(double demand, const double *__restrict__ flow,
                          const double *__restrict__ bore, const double *__restrict__ roughness,
                          double *__restrict__ loss) {
    int i = 1 + thread_index();
    if (i >= pipes + 1)
        return;
    double speed, reynolds, factor, share;
    speed = demand * flow[i - 1] / (0.785398 * square(bore[i - 1]));
    reynolds = speed * bore[i - 1] / 1e-6;
    if (reynolds < 2000) {
        factor = 64 / reynolds;
    } else if (reynolds < 4000) {
        share = (reynolds - 2000) / 2000;
        factor = 0.032 * (1 - share) + share * colebrook(4000.0, roughness[i - 1] / bore[i - 1]);
    } else {
        factor = colebrook(reynolds, roughness[i - 1] / bore[i - 1]);
    }
    loss[i - 1] = loss[i - 1] + factor * square(speed) / (19.62 * bore[i - 1]);
}

double run_port() {
    auto flow = allocate<double>(pipes);
    auto bore = allocate<double>(pipes);
    auto roughness = allocate<double>(pipes);
    auto loss = allocate<double>(pipes);
    for (int i = 1; i <= pipes; i++) {
        bore[i - 1] = 0.05 + 0.4 * uniform();
        flow[i - 1] = bore[i - 1] * bore[i - 1] * std::exp(-7 * uniform());
        roughness[i - 1] = 1e-3 * uniform();
        loss[i - 1] = 0;
    }

    Mirror d_flow(flow, pipes);
    Mirror d_bore(bore, pipes);
    Mirror d_roughness(roughness, pipes);
    Mirror d_loss(loss, pipes);
    copy_in(d_flow, d_bore, d_roughness, d_loss);
    for (int hour = 1; hour <= hours; hour++) {
        launch(head_loss, pipes, 1 + 0.5 * std::sin(0.26 * hour), d_flow, d_bore, d_roughness,
               d_loss);
    }
    copy_out(d_loss);

    return checksum(pipes, [&](int i) { return loss[i]; });
}
