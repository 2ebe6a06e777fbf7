#include "port.h"

#define ANGLES 180
#define OFFSETS 3000

__global__ void vote(int width, int height, const uint8_t *edge, const int *cosine, const int *sine,
                     int *votes) {
    int id = thread_index();
    if (id >= height * width)
        return;
    int y = id / width, x = id % width;
    if (edge[y * width + x] > 220)
        for (int a = 0; a < ANGLES; a++) {
            int offset = (x * cosine[a] + y * sine[a]) / 4096 + OFFSETS / 2;
            atomicAdd(&votes[a * OFFSETS + offset], 1);
        }
}

double run_port() {
    int width = 1280, height = 720, frames = 8;
    auto edge = allocate<uint8_t>(frames * width * height);
    auto cosine = allocate<int>(ANGLES);
    auto sine = allocate<int>(ANGLES);
    auto votes = allocate<int>(ANGLES * OFFSETS);
    for (int i = 0; i < frames * width * height; i++)
        edge[i] = 256 * uniform();
    for (int i = 0; i < ANGLES; i++)
        cosine[i] = 4095.5 * cos(0.01745 * i);
    for (int i = 0; i < ANGLES; i++)
        sine[i] = 4095.5 * sin(0.01745 * i);

    Mirror d_edge(edge, frames * width * height);
    Mirror d_cosine(cosine, ANGLES);
    Mirror d_sine(sine, ANGLES);
    Mirror d_votes(votes, ANGLES * OFFSETS);
    copy_in(d_edge, d_cosine, d_sine, d_votes);
    for (int frame = 0; frame < frames; frame++)
        launch(vote, height * width, width, height, d_edge + frame * width * height, d_cosine,
               d_sine, d_votes);
    copy_out(d_votes);

    return checksum(ANGLES * OFFSETS, [&](int i) { return votes[i]; });
}
