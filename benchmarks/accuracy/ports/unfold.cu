#include "port.h"

__global__ void unfold(int channels, int size, const float *image, float *matrix) {
    int id = thread_index();
    if (id >= size * size * channels * 3 * 3)
        return;
    int y = id / (size * channels * 3 * 3), x = id / (channels * 3 * 3) % size,
        c = id / (3 * 3) % channels, ky = id / 3 % 3, kx = id % 3;
    int row = y + ky - 1, column = x + kx - 1;
    int inside = row >= 0 && row < size && column >= 0 && column < size;
    matrix[((y * size + x) * channels + c) * 9 + ky * 3 + kx] =
        inside ? image[(c * size + row) * size + column] : 0;
}

double run_port() {
    int size = 112, channels = 48, images = 8, rounds = 40, pixels = channels * size * size;
    auto image = allocate<float>(images * pixels);
    auto matrix = allocate<float>(9 * pixels);
    for (int i = 0; i < images * pixels; i++)
        image[i] = uniform();

    Mirror d_image(image, images * pixels);
    Mirror d_matrix(matrix, 9 * pixels);
    copy_in(d_image);
    for (int round = 0; round < rounds; round++)
        launch(unfold, size * size * channels * 3 * 3, channels, size,
               d_image + round % images * pixels, d_matrix);
    copy_out(d_matrix);

    return checksum(9 * pixels, [&](int i) { return matrix[i]; });
}
