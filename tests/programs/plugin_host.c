/* Finds its library through RUNPATH, and unloads it between uses. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    double x = count;
    for (int round = 0; round < atoi(arguments[1]); round++) { // around the library
        void *library = dlopen("libplugin.so", RTLD_NOW);
        if (!library)
            return puts(dlerror());
        x = ((double (*)(double, long))dlsym(library, "relax"))(x, atol(arguments[2]));
        dlclose(library);
    }
    printf("%.17g\n", x);
    return 0;
}
