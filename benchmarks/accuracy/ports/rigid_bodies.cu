#include "port.h"

struct Quaternion {
    float w, x, y, z;
};

struct Spin {
    float x, y, z;
};

__device__ Quaternion turned(const Quaternion &q, const Spin &s, float h) {
    const Quaternion r{q.w - h * (q.x * s.x + q.y * s.y + q.z * s.z),
                       q.x + h * (q.w * s.x + q.y * s.z - q.z * s.y),
                       q.y + h * (q.w * s.y + q.z * s.x - q.x * s.z),
                       q.z + h * (q.w * s.z + q.x * s.y - q.y * s.x)};
    const float scale = 1 / std::sqrt(r.w * r.w + r.x * r.x + r.y * r.y + r.z * r.z);
    return {scale * r.w, scale * r.x, scale * r.y, scale * r.z};
}

__global__ void turn(int n, float dt, Spin *spin, Quaternion *attitude) {
    int i = thread_index();
    if (i >= n)
        return;
    const Spin s = spin[i];
    spin[i] = {s.x - dt * s.y * s.z, s.y + dt * s.z * s.x, s.z - 0.3f * dt * s.x * s.y};
    attitude[i] = turned(attitude[i], spin[i], 0.5f * dt);
}

double run_port() {
    const int n = 150000, steps = 300;
    std::vector<Spin> spin(n);
    std::vector<Quaternion> attitude(n);
    for (int i = 0; i < n; i++)
        spin[i] = {float(uniform()), float(uniform()), float(uniform())};
    for (int i = 0; i < n; i++)
        attitude[i] = {1, 0, 0, 0};

    Mirror d_spin(spin);
    Mirror d_attitude(attitude);
    copy_in(d_spin, d_attitude);
    for (int step = 0; step < steps; step++)
        launch(turn, n, n, 0.01f, d_spin, d_attitude);
    copy_out(d_attitude);

    return checksum(n, [&](int i) { return attitude[i].w + attitude[i].y; });
}
