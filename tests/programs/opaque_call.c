/* A hot loop that calls a library function whose accesses nobody traces. */
#include <stdio.h>
#include <string.h>

static double table[200000];

int main(int count, char **arguments) {
    for (int i = 0; i < 200000; i++) { // around the call
        double x = strlen(arguments[i % count]);
        for (int k = 0; k < 200; k++)
            x = x * 0.999 + 1;
        table[i] = x;
    }
    printf("%g\n", table[count]);
    return 0;
}
