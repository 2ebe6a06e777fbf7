// Like a window of loaded values that slides along a vector, but three of its lanes go round.
#include <stdio.h>
enum { N = 100000 };
typedef int Lanes __attribute__((vector_size(16)));
int in[N];
Lanes out[N];

int main(int count, char **words) {
    Lanes turning = {count, 2, 3, 4};
    for (int i = 0; i < N; i++) { // three lanes take turns
        turning = __builtin_shufflevector(turning, turning, 1, 2, 0, 3);
        turning[3] = in[i];
        out[i] = turning;
    }
    printf("%d\n", out[9][count]);
    return !words;
}
