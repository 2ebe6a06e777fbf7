/* At -O3 the compiler runs two rows at once, and the last row after their loop. */
#include <stdio.h>

enum { ROWS = 400, COLUMNS = 1000, STEPS = 1500 };
static float e[ROWS][COLUMNS], h[ROWS][COLUMNS];

int main(int count, char **words) {
    h[7][count] = e[7][count] = 1;
    for (int step = 0; step < STEPS; step++) {
        /* port: in=2*4*400*1000 out=0 h=to e=to */
        for (int i = 1; i < ROWS; i++)
            for (int j = 0; j < COLUMNS; j++)
                e[i][j] -= 0.5f * (h[i][j] - h[i - 1][j]);
        /* port: in=0 out=4*400*1000 h=from e=device-only */
        for (int i = 0; i < ROWS - 1; i++)
            for (int j = 0; j < COLUMNS; j++)
                h[i][j] -= 0.5f * (e[i + 1][j] - e[i][j]);
    }
    printf("%g\n", h[9][count]);
    return !words;
}
