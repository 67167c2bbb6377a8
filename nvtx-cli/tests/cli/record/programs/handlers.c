// handlers allocator|events|fork: a signal handler emits events or forks, while the program is in the
// allocator or the recorder. It prints the number of its steps, that of the signals, and its id.
#include "common.h"
#include <sys/time.h>

static volatile sig_atomic_t is_in_allocator, is_child;
static volatile long handled;

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

// The real allocator would deadlock or corrupt its heap only now and then.
void *malloc(size_t size) { return CHECK(!is_in_allocator), __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return CHECK(!is_in_allocator), __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return CHECK(!is_in_allocator), __libc_realloc(old, size); }

static void emit(int signal) {
    ranges("handler", 3000);
    nvtxMarkW(L"wide");
    nvtxEventAttributes_t event = named(NULL);
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(NULL, "registered");
    nvtxDomainMarkEx(nvtxDomainCreateA("handler"), &event);
}

// The handler's events are this thread's first.
static void *allocate(void *unused) {
    is_in_allocator = 1;
    raise(SIGUSR1);
    is_in_allocator = 0;
    return unused;
}

static void mark(int signal) {
    handled++;
    nvtxMarkA("tick");
}

static void fork_now(int signal) {
    if (is_child) return;
    handled++;
    if (fork() == 0) is_child = 1;
}

static void every(long microseconds, void (*handler)(int)) {
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    long count = 0;
    nvtxInitialize(NULL);
    if (IS("allocator")) {
        signal(SIGUSR1, emit);
        pthread_join(spawn(allocate, NULL), NULL);
    } else if (IS("events")) {
        every(100, mark);
        for (; handled < 300; count++) ranges("step", 1);
    } else if (IS("fork")) {
        every(500, fork_now);
        // Marks, since a child would not close the range that its parent had open.
        for (; handled < 100; count++) {
            nvtxMarkA("step");
            if (is_child) ranges("child", 500), _exit(0);
        }
        every(0, SIG_IGN);
        if (is_child) ranges("child", 500), _exit(0);
        for (int status; wait(&status) > 0;) CHECK(status == 0);
    }
    every(0, SIG_IGN);
    printf("%ld %ld %d", count, handled, getpid());
}
