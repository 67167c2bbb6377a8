// Ranges while threads and the process end.
#include "common.h"

static pthread_key_t key;

static void at_exit(void) { ranges("atexit", 1); }

__attribute__((constructor)) static void constructor(void) { ranges("constructor", 1); }

__attribute__((destructor)) static void destructor(void) { ranges("destructor", 1); }

// It asks to be run again, for as many rounds as the C library has.
static void key_destructor(void *rounds) {
    ranges("key", 1);
    pthread_setspecific(key, (char *)rounds - 1);
}

static void thread_local_destructor(void *unused) { ranges("thread-local", 1); }

// What C++ and Rust register the destructors of their thread-locals with.
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern void *__dso_handle;

static void *work(void *is_annotated) {
    pthread_setspecific(key, (void *)4);
    __cxa_thread_atexit_impl(thread_local_destructor, NULL, &__dso_handle);
    if (is_annotated) ranges("work", 1);
    return NULL;
}

// NVTX calls are no cancellation points, even where the recorder opens its file.
static void *cancelled(void *unused) {
    pthread_cancel(pthread_self());
    nvtxDomainRegisterStringA(NULL, "cancelled");
    ranges("cancelled", 1000);
    pthread_testcancel();
    return unused;
}

int main(void) {
    alarm(60);
    atexit(at_exit);
    pthread_key_create(&key, key_destructor);
    pthread_join(spawn(work, &key), NULL);
    pthread_join(spawn(work, NULL), NULL);
    void *result;
    pthread_join(spawn(cancelled, NULL), &result);
    CHECK(result == PTHREAD_CANCELED);
}
