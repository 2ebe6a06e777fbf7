/* Offcast's demo: draws the Mandelbrot set, then compresses the picture.
 * Every pixel can be drawn at once. Each step of the compression needs the one before it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 2400, HEIGHT = 1800, MOST_STEPS = 255 };

static int escape_steps(double real, double imaginary) {
    double x = 0, y = 0;
    int steps = 0;
    while (steps < MOST_STEPS && x * x + y * y < 4) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
        steps++;
    }
    return steps;
}

static void draw(uint8_t *picture) {
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            picture[row * WIDTH + column] =
                escape_steps(-2.2 + 3.2 * column / WIDTH, -1.2 + 2.4 * row / HEIGHT);
}

/* A binary arithmetic coder that learns, for each pixel, which pixel tends to follow it. */
static size_t compress(const uint8_t *picture, size_t pixels, uint8_t *packed) {
    static int16_t leaning[256][256];
    uint32_t low = 0, high = UINT32_MAX;
    unsigned previous = 0, seen = 1;
    size_t size = 0;
    for (size_t position = 0; position < 8 * pixels; position++) {
        unsigned bit = picture[position / 8] >> (7 - position % 8) & 1;
        int16_t *towards_one = &leaning[previous][seen];
        uint32_t middle = low + (uint32_t)((uint64_t)(high - low) * (2048 + *towards_one) >> 12);
        *(bit ? &high : &low) = middle + !bit;
        *towards_one += ((bit ? 2047 : -2047) - *towards_one) / 16;
        for (; (low ^ high) >> 24 == 0; low <<= 8, high = high << 8 | 255)
            packed[size++] = low >> 24;
        seen = 2 * seen + bit;
        if (seen > 255)
            previous = seen - 256, seen = 1;
    }
    packed[size++] = (low >> 24) + 1;
    return size;
}

int main(void) {
    size_t pixels = (size_t)WIDTH * HEIGHT;
    uint8_t *picture = malloc(pixels), *packed = malloc(2 * pixels);
    if (!picture || !packed)
        return 1;
    draw(picture);
    size_t size = compress(picture, pixels, packed);
    printf("Drew %zu pixels and compressed them to %zu bytes, the last being %d.\n", pixels, size,
           packed[size - 1]);
    free(picture);
    free(packed);
    return 0;
}
