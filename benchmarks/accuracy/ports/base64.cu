#include "port.h"

__global__ void encode(int groups, const char *alphabet, const uint8_t *bytes, char *text) {
    int g = thread_index();
    if (g >= groups)
        return;
    uint32_t word = bytes[3 * g] << 16 | bytes[3 * g + 1] << 8 | bytes[3 * g + 2];
    text[4 * g] = alphabet[word >> 18];
    text[4 * g + 1] = alphabet[word >> 12 & 63];
    text[4 * g + 2] = alphabet[word >> 6 & 63];
    text[4 * g + 3] = alphabet[word & 63];
}

double run_port() {
    int groups = 3000000, rounds = 44;
    auto bytes = allocate<uint8_t>(3 * groups);
    auto alphabet = allocate<char>(64);
    auto text = allocate<char>(4 * groups);
    for (int i = 0; i < 3 * groups; i++)
        bytes[i] = 256 * uniform();
    for (int i = 0; i < 64; i++)
        alphabet[i] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[i];

    Mirror d_bytes(bytes, 3 * groups);
    Mirror d_alphabet(alphabet, 64);
    Mirror d_text(text, 4 * groups);
    copy_in(d_alphabet, d_bytes);
    for (int round = 0; round < rounds; round++)
        launch(encode, groups, groups, d_alphabet, d_bytes, d_text);
    copy_out(d_text);

    return checksum(4 * groups, [&](int i) { return text[i]; });
}
