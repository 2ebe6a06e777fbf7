#include "port.h"

__global__ void parse(int lines, int wanted, const int *start, const char *text, int *totals) {
    int line = thread_index();
    if (line >= lines)
        return;
    int total = 0, number = 0, quoted = 0;
    if (text[start[line]] - '0' >= wanted)
        for (int at = start[line] + 1; at < start[line + 1]; at++) {
            char c = text[at];
            if (c == '"') {
                quoted = !quoted;
            } else if (!quoted && c >= '0' && c <= '9') {
                number = (10 * number + c - '0') % 100000;
            } else if (c == ' ' || c == '\n') {
                total += number;
                number = 0;
            }
        }
    totals[line] += total;
}

double run_port() {
    int lines = 150000, room = lines * 130, queries = 8, used = 0;
    const char alphabet[] = "0123456789012345   abcdefghijklmnopqrst=:/. \"";
    auto start = allocate<int>(lines + 1);
    auto totals = allocate<int>(lines);
    auto text = allocate<char>(room);
    for (int line = 0; line < lines; line++) {
        int length = (int)(40 / sqrt(uniform() + 0.0005));
        text[used++] = '0' + (int)(5 * uniform());
        for (int k = 0; k < length; k++)
            text[used++] = alphabet[(int)((sizeof alphabet - 1) * uniform())];
        text[used++] = '\n';
        start[line + 1] = used;
    }

    Mirror d_start(start, lines + 1);
    Mirror d_totals(totals, lines);
    Mirror d_text(text, room);
    copy_in(d_start, d_text, d_totals);
    for (int query = 0; query < queries; query++) {
        int wanted = query % 4;
        launch(parse, lines, lines, wanted, d_start, d_text, d_totals);
    }
    copy_out(d_totals);

    return checksum(lines, [&](int i) { return totals[i]; });
}
