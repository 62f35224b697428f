// Assertions that name their line and the library's last error.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "doorstep.h"

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == DOORSTEP_STATUS_OK)
#define FAILS(call, status, words) EXPECT((call) == DOORSTEP_STATUS_##status && strstr(doorstep_last_error(), words))

static void expect(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\nlast error: %s\n", file, line, text, doorstep_last_error());
        exit(EXIT_FAILURE);
    }
}
