// Routes packets by their longest matching prefix, in a trie of four bits a level.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int child, hop;
} Entry;

static int route(const Entry *trie, uint32_t address) {
    int node = 0, hop = 0;
    for (int shift = 28; shift >= 0; shift -= 4) {
        Entry entry = trie[16 * node + (address >> shift & 15)];
        if (entry.hop)
            hop = entry.hop;
        if (!entry.child)
            break;
        node = entry.child;
    }
    return hop;
}

static void forward(int batch, int first, const Entry *trie, const uint32_t *address,
                    uint8_t *port) {
    for (int i = 0; i < batch; i++) // kernel: forward
        port[first + i] = route(trie, address[first + i]);
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int routes = 60000, nodes = 1, batch = 65536, batches = 100, packets = batch * batches;
    Entry *trie = calloc(16 * 3 * routes, sizeof *trie);
    uint32_t *prefix = calloc(routes, sizeof *prefix);
    uint32_t *address = calloc(packets, sizeof *address);
    uint8_t *port = calloc(packets, sizeof *port);
    for (int r = 0; r < routes; r++) {
        prefix[r] = (uint32_t)(4294967296.0 * uniform());
        int node = 0, last = r % 3 ? 8 : 16;
        for (int shift = 28; shift > last; shift -= 4) {
            Entry *entry = &trie[16 * node + (prefix[r] >> shift & 15)];
            if (!entry->child)
                entry->child = nodes++;
            node = entry->child;
        }
        trie[16 * node + (prefix[r] >> last & 15)].hop = 1 + r % 48;
    }
    for (int i = 0; i < packets; i++) {
        double u = uniform();
        address[i] = prefix[(int)(routes * u * u)] ^ (uint32_t)(512 * uniform());
    }

    for (int b = 0; b < batches; b++)
        forward(batch, b * batch, trie, address, port);

    double checksum = 0;
    for (int i = 0; i < packets; i++) {
        double element = port[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(trie);
    free(prefix);
    free(address);
    free(port);
    return 0;
}
