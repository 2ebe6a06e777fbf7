// N-body forces read positions and write velocities of the same structs, so bodies are parallel.
#include <cmath>
#include <cstdio>
#include <vector>

struct Body { double x, y, z, vx, vy, vz, mass; };

static void kick(std::vector<Body> &bodies, double dt) {
    for (Body &b : bodies) { // verdict=parallel
        double ax = 0, ay = 0, az = 0;
        for (const Body &o : bodies) { // verdict=reduction
            double dx = o.x - b.x, dy = o.y - b.y, dz = o.z - b.z;
            double r2 = dx * dx + dy * dy + dz * dz + 0.1;
            double pull = o.mass / (r2 * std::sqrt(r2));
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        b.vx += dt * ax;
        b.vy += dt * ay;
        b.vz += dt * az;
    }
}

int main() {
    const double dt = 0.01;
    std::vector<Body> bodies;
    for (int i = 0; i < 700; i++)
        bodies.push_back({i % 11 * 1.0, i % 13 * 1.0, i % 17 * 1.0, 0, 0, 0, 1.0 + i % 3});
    for (int step = 0; step < 20; step++) { // verdict=carried cause=memory distance=1
        kick(bodies, dt);
        for (Body &b : bodies) {
            b.x += dt * b.vx;
            b.y += dt * b.vy;
            b.z += dt * b.vz;
        }
    }
    double energy = 0;
    for (const Body &b : bodies) energy += b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz);
    std::printf("%.6e\n", energy);
}
