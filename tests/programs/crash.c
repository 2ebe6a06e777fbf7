#include <stdio.h>

int main(int count, char **arguments) {
    double x = count;
    for (long i = 0; i < 50000000; i++) // before the crash
        x = x * 0.999 + 1;
    printf("%g\n", x);
    fflush(stdout);
    return *(volatile char *)arguments[count];
}
