/* Shows the copies' unwind tables to whichever unwinder the program uses, shared or static. */
#include "common/lifecycle.h"
#include "probe/loader.h"

typedef int visitor(struct dl_phdr_info *, size_t, void *);

int real_dl_iterate_phdr(visitor *visit, void *data) {
    FIND_NEXT(dl_iterate_phdr);
    return next(visit, data);
}

static char *code_of(size_t index) {
    return __atomic_load_n(&loaded_copies[index].code, __ATOMIC_ACQUIRE);
}

struct search {
    visitor *visit;
    void *data;
};

/* Runs under the loader's lock, which libgcc relies on to guard its cache. */
static int visit_copies(struct dl_phdr_info *first, size_t size, void *data) {
    const struct search *search = data;
    for (size_t i = 0; i < plan.module_count; i++) {
        struct dl_phdr_info copy = {
            .dlpi_addr = (ElfW(Addr))code_of(i),
            .dlpi_name = "[offcast]",
            .dlpi_phdr = loaded_copies[i].segments,
            .dlpi_phnum = 2,
            .dlpi_adds = first->dlpi_adds,
            .dlpi_subs = first->dlpi_subs,
        };
        int result = copy.dlpi_addr ? search->visit(&copy, size, search->data) : 0;
        if (result)
            return result;
    }
    return INT32_MIN;
}

/* Before glibc 2.35 and GCC 12, and in LLVM's libunwind. */
EXPORT int dl_iterate_phdr(visitor *visit, void *data) {
    int result = real_dl_iterate_phdr(visit, data);
    if (result)
        return result;
    result = real_dl_iterate_phdr(visit_copies, &(struct search){visit, data});
    return result == INT32_MIN ? 0 : result;
}

/* The start of glibc 2.35's struct dl_find_object. Older headers lack it, and a library built
 * with them must still serve newer systems. */
struct found_object {
    uint64_t flags;
    void *start, *end, *link_map, *unwind_index;
};

EXPORT int find_object(void *pc, struct found_object *found) __asm__("_dl_find_object");

int find_object(void *pc, struct found_object *found) {
    for (size_t i = 0; i < plan.module_count; i++) {
        char *code = code_of(i);
        const struct plan_module *header = plan.modules[i].header;
        if (code && (uintptr_t)pc - (uintptr_t)code < header->code_size) {
            *found = (struct found_object){0, code, code + header->code_size, NULL,
                                           code + header->unwind_index};
            return 0;
        }
    }
    static __typeof__(find_object) *next;
    if (!next)
        next = (__typeof__(find_object) *)dlsym(RTLD_NEXT, "_dl_find_object");
    return next ? next(pc, found) : -1;
}
