// Pushes charged particles through fields that are interpolated from a periodic grid.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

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

static Vector add_cross(const Vector &u, double scale, const Vector &a, const Vector &b) {
    return {u.x + scale * (a.y * b.z - a.z * b.y), u.y + scale * (a.z * b.x - a.x * b.z),
            u.z + scale * (a.x * b.y - a.y * b.x)};
}

static void push(int n, double dt, const std::vector<Node> &grid,
                 std::vector<Particle> &particles) {
    for (int i = 0; i < n; i++) { // kernel: push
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
}

static double uniform() {
    static std::uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 500000, steps = 14;
    std::vector<Node> grid(cells * cells);
    std::vector<Particle> particles(n);
    for (int i = 0; i < cells * cells; i++)
        grid[i] = {float(uniform()), float(uniform()), float(uniform()), 0.5f, float(uniform())};
    for (int i = 0; i < n; i++)
        particles[i] = {cells * uniform(), cells * uniform(), {uniform(), uniform(), uniform()}};

    for (int step = 0; step < steps; step++)
        push(n, 0.05, grid, particles);

    double checksum = 0;
    for (int i = 0; i < n; i++) {
        double element = particles[i].v.x + particles[i].v.z;
        checksum += (i % 7 + 1) * element * element;
    }
    std::printf("checksum %.12e\n", checksum);
}
