// soak N: 64 lasting threads emit N ranges each, and 10,000 short-lived ones 80 each. After each
// quarter it prints the process's anonymous and resident kB and its number of mappings.
#include "common.h"

enum { LASTING = 64, SHORT_LIVED = 10000, QUARTERS = 4 };

static pthread_barrier_t barrier;

static void *lasting(void *count) {
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        ranges("lasting", (long)count / QUARTERS);
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void *short_lived(void *unused) {
    ranges("short-lived", 80);
    return unused;
}

static void print_memory(void) {
    char line[4096];
    long anonymous = 0, resident = 0, mappings = 0;
    FILE *file = fopen("/proc/self/smaps", "r");
    while (fgets(line, sizeof line, file)) {
        long size;
        if (sscanf(line, "Anonymous: %ld", &size) == 1) anonymous += size;
        if (sscanf(line, "Rss: %ld", &size) == 1) resident += size, mappings++;
    }
    fclose(file);
    printf("%ld %ld %ld\n", anonymous, resident, mappings);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    pthread_t threads[LASTING];
    pthread_barrier_init(&barrier, NULL, LASTING + 1);
    for (int index = 0; index < LASTING; index++) threads[index] = spawn(lasting, (void *)atol(argv[1]));
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        for (int left = SHORT_LIVED / QUARTERS; left > 0; left -= 2) {
            pthread_t first = spawn(short_lived, NULL), second = spawn(short_lived, NULL);
            pthread_join(first, NULL);
            pthread_join(second, NULL);
        }
        pthread_barrier_wait(&barrier);
        print_memory();
        pthread_barrier_wait(&barrier);
    }
    for (int index = 0; index < LASTING; index++) pthread_join(threads[index], NULL);
}
