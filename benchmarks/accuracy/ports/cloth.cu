#include "port.h"

struct Vec {
    float x, y, z;
};

__device__ Vec operator+(Vec a, Vec b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

__device__ Vec operator-(Vec a, Vec b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

__device__ Vec operator*(float s, Vec a) {
    return {s * a.x, s * a.y, s * a.z};
}

__device__ float dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__device__ Vec spring(Vec from, Vec to, float rest) {
    const Vec d = to - from;
    return 400 * (1 - rest / std::sqrt(dot(d, d))) * d;
}

__global__ void add_forces(int w, int h, const Vec *position, const Vec *velocity, Vec *force) {
    int id = thread_index();
    if (id >= h * w)
        return;
    int y = id / w, x = id % w;
    const int p = y * w + x;
    const Vec air = Vec{3, 0, 1} - velocity[p];
    Vec total = Vec{0, -0.5f, 0} + 0.2f * std::sqrt(dot(air, air)) * air;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if ((dx || dy) && x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < h)
                total = total + spring(position[p], position[p + dy * w + dx],
                                       dx && dy ? 1.4142135f : 1.0f);
    force[p] = total;
}

__global__ void advance(int n, float dt, const float *inverse_mass, const Vec *force, Vec *velocity,
                        Vec *position) {
    int p = thread_index();
    if (p >= n)
        return;
    velocity[p] = velocity[p] + dt * inverse_mass[p] * force[p];
    position[p] = position[p] + dt * velocity[p];
}

double run_port() {
    const int w = 192, h = 128, n = w * h, steps = 300;
    std::vector<Vec> position(n);
    std::vector<Vec> velocity(n);
    std::vector<Vec> force(n);
    std::vector<float> inverse_mass(n);
    for (int p = 0; p < n; p++) {
        position[p] = {float(p % w), float(p / w), float(0.01 * uniform())};
        inverse_mass[p] = p % w != 0;
    }

    Mirror d_position(position);
    Mirror d_velocity(velocity);
    Mirror d_force(force);
    Mirror d_inverse_mass(inverse_mass);
    copy_in(d_position, d_velocity, d_inverse_mass);
    for (int step = 0; step < steps; step++) {
        launch(add_forces, h * w, w, h, d_position, d_velocity, d_force);
        launch(advance, n, n, 0.005f, d_inverse_mass, d_force, d_velocity, d_position);
    }
    copy_out(d_position);

    return checksum(n, [&](int i) { return position[i].x + position[i].y + 20 * position[i].z; });
}
