/* One callee under two loops, directly, through a pointer, and from the C library. */
#include <stdio.h>
#include <stdlib.h>

static double data[4096];

__attribute__((noinline)) void smooth(int count) {
    for (int i = 0; i < count; i++) // in the shared callee
        data[i] = data[i] * 0.5 + 1;
}

__attribute__((noinline)) double tree_sum(int depth) {
    double sum = 0;
    for (int child = 0; child < depth; child++) // in the recursive function
        sum += tree_sum(depth - 1);
    return depth ? sum : 1;
}

static int comparisons;

static int by_digit_sum(const void *left, const void *right) {
    int difference = 0, a = *(const int *)left, b = *(const int *)right;
    comparisons++;
    for (; a || b; a /= 10, b /= 10) // in the callback
        difference += a % 10 - b % 10;
    smooth(1);
    return difference;
}

int main(int count, char **arguments) {
    int rounds = atoi(arguments[1]), numbers[50];
    void (*volatile indirect)(int) = smooth;
    for (int round = 0; round < rounds; round++) // first caller
        smooth(1000 * count);
    for (int round = 0; round < 3 * rounds; round++) // second caller
        indirect(round % 2 ? 100 : 50);
    for (int round = 0; round < count; round++) { // around the sort
        for (int i = 0; i < 50; i++)
            numbers[i] = 100 + i * 37 % 50;
        qsort(numbers, 50, sizeof *numbers, by_digit_sum);
    }
    printf("%d %g %g\n", comparisons, tree_sum(3 + count), data[0]);
    return 0;
}
