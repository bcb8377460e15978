#include "promise.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *promise_subject = "";

void promise_broken(promise which, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "promise %d is broken (%s): ", (int)which, promise_subject);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}
