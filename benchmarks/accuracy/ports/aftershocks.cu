#include "port.h"

typedef struct {
    double time, x, y, strength;
} Event;

__device__ double triggered(const Event *cause, const Event *effect) {
    double dx = effect->x - cause->x, dy = effect->y - cause->y, spread = 1 + dx * dx + dy * dy;
    return cause->strength * pow(effect->time - cause->time + 0.01, -1.15) /
           (spread * sqrt(spread));
}

__global__ void intensities(int n, const Event *events, double *rate) {
    int i = thread_index();
    if (i >= n)
        return;
    double total = 0.01;
    for (int j = 0; j < i; j++)
        total += triggered(&events[j], &events[i]);
    rate[i] = log(total);
}

double run_port() {
    int n = 6000;
    auto events = allocate<Event>(n);
    auto rate = allocate<double>(n);
    double now = 0;
    for (int i = 0; i < n; i++) {
        events[i].time = now += uniform();
        events[i].x = 40 * uniform();
        events[i].y = 10 * uniform();
        events[i].strength = 1 / sqrt(uniform() + 0.001);
    }

    Mirror d_events(events, n);
    Mirror d_rate(rate, n);
    copy_in(d_events);
    launch(intensities, n, n, d_events, d_rate);
    copy_out(d_rate);

    return checksum(n, [&](int i) { return rate[i]; });
}
