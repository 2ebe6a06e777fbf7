#include "port.h"

__global__ void control(int rooms, float outside, const float *target, const float *leak,
                        float *integral, float *warmth, float *energy) {
    int r = thread_index();
    if (r >= rooms)
        return;
    float error = target[r] - warmth[r], power = 0.8f * error + integral[r];
    power = power < 0 ? 0 : power > 3 ? 3 : power;
    integral[r] = 0.999f * integral[r] + 0.01f * error;
    warmth[r] += 0.05f * power - leak[r] * (warmth[r] - outside);
    energy[r] += power / 60;
}

double run_port() {
    int rooms = 8000, minutes = 15000;
    auto target = allocate<float>(rooms);
    auto leak = allocate<float>(rooms);
    auto integral = allocate<float>(rooms);
    auto warmth = allocate<float>(rooms);
    auto energy = allocate<float>(rooms);
    for (int r = 0; r < rooms; r++) {
        target[r] = 18 + 5 * uniform();
        leak[r] = 0.002 + 0.006 * uniform();
        warmth[r] = 15;
    }

    Mirror d_target(target, rooms);
    Mirror d_leak(leak, rooms);
    Mirror d_integral(integral, rooms);
    Mirror d_warmth(warmth, rooms);
    Mirror d_energy(energy, rooms);
    copy_in(d_target, d_leak, d_integral, d_warmth, d_energy);
    for (int minute = 0; minute < minutes; minute++) {
        float outside = 4 + 7 * sin(minute * 0.004363);
        launch(control, rooms, rooms, outside, d_target, d_leak, d_integral, d_warmth, d_energy);
    }
    copy_out(d_energy);

    return checksum(rooms, [&](int i) { return energy[i]; });
}
