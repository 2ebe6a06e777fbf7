// Parses the lines of a log, of uneven length, and adds up the numbers in each.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(void) {
    int lines = 150000, room = lines * 130, queries = 8, used = 0;
    const char alphabet[] = "0123456789012345   abcdefghijklmnopqrst=:/. \"";
    int *start = calloc(lines + 1, sizeof *start);
    int *totals = calloc(lines, sizeof *totals);
    char *text = calloc(room, sizeof *text);
    for (int line = 0; line < lines; line++) {
        int length = (int)(40 / sqrt(uniform() + 0.0005));
        text[used++] = '0' + (int)(5 * uniform());
        for (int k = 0; k < length; k++)
            text[used++] = alphabet[(int)((sizeof alphabet - 1) * uniform())];
        text[used++] = '\n';
        start[line + 1] = used;
    }

    for (int query = 0; query < queries; query++) {
        int wanted = query % 4;
        for (int line = 0; line < lines; line++) { // kernel: parse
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
    }

    double checksum = 0;
    for (int i = 0; i < lines; i++) {
        double element = totals[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(start);
    free(totals);
    free(text);
    return 0;
}
