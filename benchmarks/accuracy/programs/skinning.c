// Moves each vertex of a mesh by a weighted sum of the transforms of four bones.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float position[3], weight[4];
    uint8_t bone[4];
} Vertex;

typedef struct {
    float m[3][4];
} Transform;

static void skin(int n, const Vertex *vertices, const Transform *bones, float *moved) {
    for (int i = 0; i < n; i++) { // kernel: skin
        const Vertex *v = &vertices[i];
        float sum[3] = {0, 0, 0};
        for (int b = 0; b < 4; b++) {
            const Transform *t = &bones[v->bone[b]];
            for (int r = 0; r < 3; r++)
                sum[r] +=
                    v->weight[b] * (t->m[r][0] * v->position[0] + t->m[r][1] * v->position[1] +
                                    t->m[r][2] * v->position[2] + t->m[r][3]);
        }
        for (int r = 0; r < 3; r++)
            moved[3 * i + r] = sum[r];
    }
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 400000, joints = 120, frames = 40;
    Vertex *vertices = malloc(sizeof *vertices * n);
    Transform *bones = malloc(sizeof *bones * frames * joints);
    float *moved = malloc(sizeof *moved * 3 * n);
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

    for (int frame = 0; frame < frames; frame++)
        skin(n, vertices, bones + frame * joints, moved);

    double checksum = 0;
    for (int i = 0; i < 3 * n; i++) {
        double element = moved[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(vertices);
    free(bones);
    free(moved);
    return 0;
}
