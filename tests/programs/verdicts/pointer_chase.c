// Summing along a linked ring is carried because each node's address comes from the one before.
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *next; long value; };

int main(void) {
    int n = 1 << 15;
    struct node *pool = malloc(n * sizeof *pool);
    if (!pool) return 1;
    for (int i = 0; i < n; i++) {
        pool[i].next = &pool[(i * 4005 + 1) % n];
        pool[i].value = i % 101;
    }
    long total = 0;
    struct node *p = pool;
    for (int hop = 0; hop < 8000000; hop++) { // verdict=carried cause=register
        total += p->value;
        p = p->next;
    }
    printf("%ld\n", total);
    free(pool);
    return 0;
}
