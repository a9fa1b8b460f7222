/* Preloaded into a worker, it does on opening certain files what a decoder might do on reading them. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int descend(volatile char *above)
{
    volatile char frame[256] = {*above};
    return descend(frame) + frame[1];
}

int open64(const char *path, int flags, ...)
{
    if (strstr(path, "overflows"))
        descend("");
    /* Takes all that the worker may have. If that is 2 GB, there is no cap, and the file is read. */
    if (strstr(path, "exhausts"))
        for (size_t size = 1 << 20, taken = 0; size > 0 && taken < 2u << 30;)
            if (malloc(size))
                taken += size;
            else
                size /= 2;
    int file = openat(AT_FDCWD, path, flags, 0600);
    while (strstr(path, "hangs"))
        pause();
    return file;
}
