#include "port.h"

typedef struct {
    float position[3], weight[4];
    uint8_t bone[4];
} Vertex;

typedef struct {
    float m[3][4];
} Transform;

__global__ void skin(int n, const Vertex *vertices, const Transform *bones, float *moved) {
    int i = thread_index();
    if (i >= n)
        return;
    const Vertex *v = &vertices[i];
    float sum[3] = {0, 0, 0};
    for (int b = 0; b < 4; b++) {
        const Transform *t = &bones[v->bone[b]];
        for (int r = 0; r < 3; r++)
            sum[r] += v->weight[b] * (t->m[r][0] * v->position[0] + t->m[r][1] * v->position[1] +
                                      t->m[r][2] * v->position[2] + t->m[r][3]);
    }
    for (int r = 0; r < 3; r++)
        moved[3 * i + r] = sum[r];
}

double run_port() {
    int n = 400000, joints = 120, frames = 40;
    auto vertices = allocate<Vertex>(n);
    auto bones = allocate<Transform>(frames * joints);
    auto moved = allocate<float>(3 * n);
    for (int i = 0; i < n; i++) {
        for (int r = 0; r < 3; r++)
            vertices[i].position[r] = uniform();
        for (int b = 0; b < 4; b++) {
            vertices[i].weight[b] = 0.5 * uniform();
            vertices[i].bone[b] = (joints - 6.0) * i / n + 6 * uniform();
        }
    }
    for (int i = 0; i < frames * joints * 12; i++)
        bones[i / 12].m[i / 4 % 3][i % 4] = uniform();

    Mirror d_vertices(vertices, n);
    Mirror d_bones(bones, frames * joints);
    Mirror d_moved(moved, 3 * n);
    copy_in(d_vertices, d_bones);
    for (int frame = 0; frame < frames; frame++)
        launch(skin, n, n, d_vertices, d_bones + frame * joints, d_moved);
    copy_out(d_moved);

    return checksum(3 * n, [&](int i) { return moved[i]; });
}
