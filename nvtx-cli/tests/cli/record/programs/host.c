// host LIBRARY...: calls each library on a thread that ends only after the library is closed.
#include "common.h"

static pthread_barrier_t barrier;

static void *call(void *work) {
    nvtxRangePushA("host");
    ((void (*)(void))work)();
    nvtxRangePop();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    ranges("closed", 1);
    return NULL;
}

int main(int argc, char **argv) {
    pthread_barrier_init(&barrier, NULL, 2);
    for (int index = 1; index < argc; index++) {
        void *library = dlopen(argv[index], RTLD_NOW);
        CHECK(library);
        pthread_t thread = spawn(call, dlsym(library, "plugin_work"));
        pthread_barrier_wait(&barrier);
        CHECK(dlclose(library) == 0);
        pthread_barrier_wait(&barrier);
        pthread_join(thread, NULL);
    }
}
