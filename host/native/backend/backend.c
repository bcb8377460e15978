#include "parts.h"

const ls_parts *ls_backend_parts(void) {
    return &ls_portable_parts;
}

const char *ls_backend_name(void) {
    return "portable";
}

const char *ls_backend_list(void) {
    return "portable";
}

bool ls_backend_limit(const char *name) {
    return strcmp(name, "portable") == 0;
}

const ls_tree_kernels *ls_backend_tree_kernels(const ls_scheme *scheme) {
    (void)scheme;
    return NULL;
}
