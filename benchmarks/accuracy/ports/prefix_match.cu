#include "port.h"

typedef struct {
    int child, hop;
} Entry;

__device__ int route(const Entry *trie, uint32_t address) {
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

__global__ void forward(int batch, int first, const Entry *trie, const uint32_t *address,
                        uint8_t *port) {
    int i = thread_index();
    if (i >= batch)
        return;
    port[first + i] = route(trie, address[first + i]);
}

double run_port() {
    int routes = 60000, nodes = 1, batch = 65536, batches = 100, packets = batch * batches;
    auto trie = allocate<Entry>(16 * 3 * routes);
    auto prefix = allocate<uint32_t>(routes);
    auto address = allocate<uint32_t>(packets);
    auto port = allocate<uint8_t>(packets);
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

    Mirror d_trie(trie, 16 * 3 * routes);
    Mirror d_address(address, packets);
    Mirror d_port(port, packets);
    copy_in(d_trie, d_address, d_port);
    for (int b = 0; b < batches; b++)
        launch(forward, batch, batch, b * batch, d_trie, d_address, d_port);
    copy_out(d_port);

    return checksum(packets, [&](int i) { return port[i]; });
}
