// The index of the nearest centre has no first value, so the code may keep the last point's.
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noipa)) static void label(int n, int centres, const float *x, int *labels) {
    int nearest;
    for (int i = 0; i < n; i++) { // the points
        float least = FLT_MAX;
        for (int c = 0; c < centres; c++) {
            float distance = (x[i] - x[c]) * (x[i] - x[c]);
            if (distance < least)
                least = distance, nearest = c;
        }
        labels[i] = nearest;
    }
}

__attribute__((noipa)) static void fill_forward(int n, int columns, const float *x, int *labels) {
    int last = 0;
    for (int i = 0; i < n - columns; i++) { // the rows
        for (int c = 0; c < columns; c++)
            if (x[i + c] > 9000)
                last = c;
        labels[i] += last;
    }
}

int main(void) {
    int n = 400000, *labels = malloc(n * sizeof *labels);
    float *x = malloc(n * sizeof *x);
    for (int i = 0; i < n; i++)
        x[i] = i * 7919u % 9011;
    label(n, 40, x, labels);
    fill_forward(n, 40, x, labels);
    printf("%d\n", labels[n / 2]);
}
