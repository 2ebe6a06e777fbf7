#include "port.h"

constexpr int cells = 256;

struct Vector {
    double x, y, z;
};

struct Particle {
    double x, y;
    Vector v;
};

struct Node {
    float ex, ey, bx, by, bz;
};

__device__ Vector add_cross(const Vector &u, double scale, const Vector &a, const Vector &b) {
    return {u.x + scale * (a.y * b.z - a.z * b.y), u.y + scale * (a.z * b.x - a.x * b.z),
            u.z + scale * (a.x * b.y - a.y * b.x)};
}

__global__ void push(int n, double dt, const Node *grid, Particle *particles) {
    int i = thread_index();
    if (i >= n)
        return;
    Particle &p = particles[i];
    const int cx = int(p.x), cy = int(p.y);
    const double fx = p.x - cx, fy = p.y - cy;
    Vector e{}, b{};
    for (int corner = 0; corner < 4; corner++) {
        const Node &node = grid[(cy + corner / 2) % cells * cells + (cx + corner % 2) % cells];
        const double w = dt * (corner % 2 ? fx : 1 - fx) * (corner / 2 ? fy : 1 - fy);
        e = {e.x + w * node.ex, e.y + w * node.ey, 0};
        b = {b.x + w * node.bx, b.y + w * node.by, b.z + w * node.bz};
    }
    const Vector u{p.v.x + e.x, p.v.y + e.y, p.v.z};
    const Vector turned =
        add_cross(u, 2 / (1 + b.x * b.x + b.y * b.y + b.z * b.z), add_cross(u, 1, u, b), b);
    p.v = {turned.x + e.x, turned.y + e.y, turned.z};
    p.x += dt * p.v.x;
    p.y += dt * p.v.y;
    p.x -= cells * std::floor(p.x / cells);
    p.y -= cells * std::floor(p.y / cells);
}

double run_port() {
    const int n = 500000, steps = 14;
    std::vector<Node> grid(cells * cells);
    std::vector<Particle> particles(n);
    for (int i = 0; i < cells * cells; i++)
        grid[i] = {float(uniform()), float(uniform()), float(uniform()), 0.5f, float(uniform())};
    for (int i = 0; i < n; i++)
        particles[i] = {cells * uniform(), cells * uniform(), {uniform(), uniform(), uniform()}};

    Mirror d_grid(grid);
    Mirror d_particles(particles);
    copy_in(d_grid, d_particles);
    for (int step = 0; step < steps; step++)
        launch(push, n, n, 0.05, d_grid, d_particles);
    copy_out(d_particles);

    return checksum(n, [&](int i) { return particles[i].v.x + particles[i].v.z; });
}
