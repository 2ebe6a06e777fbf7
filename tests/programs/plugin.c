double relax(double x, long steps) {
    for (long i = 0; i < steps; i++) // in the library
        x = x * 0.999 + 1;
    return x;
}
