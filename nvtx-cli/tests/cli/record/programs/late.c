// late N: N threads, one after another, each emit a range in the last round of its destructors.
#include "common.h"
#include <limits.h>

static pthread_key_t key;

static void destructor(void *rounds) {
    if (rounds == (void *)1) ranges("late", 1);
    pthread_setspecific(key, (char *)rounds - 1);
}

static void *work(void *unused) {
    pthread_setspecific(key, (void *)PTHREAD_DESTRUCTOR_ITERATIONS);
    return unused;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    // The recorder's key comes first, so its destructor has had its last turn.
    nvtxInitialize(NULL);
    pthread_key_create(&key, destructor);
    for (long left = atol(argv[1]); left > 0; left--) pthread_join(spawn(work, NULL), NULL);
}
