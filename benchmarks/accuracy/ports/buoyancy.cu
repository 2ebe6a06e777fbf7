#include "port.h"

struct Vertex {
    double x, y, z;
};

struct Face {
    int a, b, c;
};

__global__ void displacement(double *result, int n, double level, const Face *faces,
                             const Vertex *vertices) {
    int f = thread_index();
    double volume = 0;
    if (f < n) {
        const Vertex &a = vertices[faces[f].a], &b = vertices[faces[f].b],
                     &c = vertices[faces[f].c];
        const double depth = level - (a.z + b.z + c.z) / 3;
        if (depth > 0)
            volume += depth * ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
    }
    sum_over_group(result, volume);
}

double run_port() {
    const int side = 500, n = 2 * (side - 1) * (side - 1), loads = 14;
    std::vector<Vertex> vertices(side * side);
    std::vector<Face> faces(n);
    std::vector<double> waterline(loads);
    for (int i = 0; i < side * side; i++) {
        const double u = 2.0 * (i % side) / side - 1, v = 2.0 * (i / side) / side - 1;
        vertices[i] = {50 * u, 8 * v, 6 * (u * u * u * u + v * v) + 0.01 * uniform()};
    }
    for (int q = 0; q < n / 2; q++) {
        const int i = q / (side - 1) * side + q % (side - 1);
        faces[2 * q] = {i, i + 1, i + side};
        faces[2 * q + 1] = {i + 1, i + side + 1, i + side};
    }

    Mirror d_vertices(vertices);
    Mirror d_faces(faces);
    copy_in(d_faces, d_vertices);
    for (int load = 0; load < loads; load++) {
        double low = 0, high = 8;
        for (int pass = 0; pass < 24; pass++) {
            const double level = (low + high) / 2;
            const double volume = reduce(displacement, n, n, level, d_faces, d_vertices);
            (volume < 1500 + 200 * load ? low : high) = level;
        }
        waterline[load] = low;
    }

    return checksum(loads, [&](int i) { return waterline[i]; });
}
