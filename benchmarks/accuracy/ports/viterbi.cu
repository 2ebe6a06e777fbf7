#include "port.h"

#define STATES 700
#define SYMBOLS 32

__global__ void observe(int t, const uint8_t *seen, const float *transition, const float *emission,
                        float *cost, short *from) {
    int s = thread_index();
    if (s >= STATES)
        return;
    float best = 1e30f;
    int origin = 0;
    for (int r = 0; r < STATES; r++) {
        float through = cost[(t - 1) * STATES + r] + transition[r * STATES + s];
        if (through < best) {
            best = through;
            origin = r;
        }
    }
    cost[t * STATES + s] = best + emission[seen[t] * STATES + s];
    from[t * STATES + s] = origin;
}

double run_port() {
    int length = 600;
    auto seen = allocate<uint8_t>(length);
    auto transition = allocate<float>(STATES * STATES);
    auto emission = allocate<float>(SYMBOLS * STATES);
    auto cost = allocate<float>(length * STATES);
    auto from = allocate<short>(length * STATES);
    for (int i = 0; i < length; i++)
        seen[i] = SYMBOLS * uniform();
    for (int i = 0; i < STATES * STATES; i++)
        transition[i] = 8 * uniform();
    for (int i = 0; i < SYMBOLS * STATES; i++)
        emission[i] = 4 * uniform();

    Mirror d_seen(seen, length);
    Mirror d_transition(transition, STATES * STATES);
    Mirror d_emission(emission, SYMBOLS * STATES);
    Mirror d_cost(cost, length * STATES);
    Mirror d_from(from, length * STATES);
    copy_in(d_seen, d_transition, d_emission, d_cost, d_from);
    for (int t = 1; t < length; t++)
        launch(observe, STATES, t, d_seen, d_transition, d_emission, d_cost, d_from);
    copy_out(d_cost, d_from);

    return checksum(length * STATES, [&](int i) { return cost[i] + from[i]; });
}
