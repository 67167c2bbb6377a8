// Forks while another thread is starting the recorder. The child records through plugin.so.
#include "common.h"
#include <stdatomic.h>

static atomic_int is_starting, has_forked;

// The recorder calls this as it starts, which holds it there.
int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    is_starting = 1;
    while (!has_forked) usleep(100);
    __typeof__(pthread_key_create) *real = dlsym(RTLD_NEXT, "pthread_key_create");
    return real(key, destructor);
}

static void *start(void *unused) {
    ranges("parent", 1);
    return unused;
}

int main(void) {
    alarm(20);
    void (*work)(void) = dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin_work");
    pthread_t thread = spawn(start, NULL);
    while (!is_starting) usleep(100);
    pid_t child = fork();
    has_forked = 1;
    if (child == 0) {
        alarm(10);
        work();
        _exit(0);
    }
    reap(child);
    pthread_join(thread, NULL);
}
