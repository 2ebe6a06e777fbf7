// A counter that advances only for kept elements and picks their slot is neither induction nor sum.
#include <iostream>
#include <vector>

static int keep_above(const std::vector<int> &in, std::vector<int> &out, int limit) {
    int kept = 0;
    for (int value : in) // verdict=carried cause=register
        if (value > limit) out[kept++] = value;
    return kept;
}

int main() {
    std::vector<int> in(100000), out(in.size());
    for (unsigned i = 0; i < in.size(); i++) in[i] = (i * 2654435761u) >> 22;
    long check = 0;
    for (int limit = 300; limit < 700; limit++) {
        int kept = keep_above(in, out, limit);
        check += kept + out[kept / 2];
    }
    std::cout << check << '\n';
}
