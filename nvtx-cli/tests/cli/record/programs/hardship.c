// hardship ACTION [SCRIPT]: emits 20,000 ranges, does something drastic, and emits as many again, on
// this thread, on a new one, and in a child.
#include "common.h"
#include <fcntl.h>
#include <sys/resource.h>

enum { COUNT = 20000 };

static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t event;

static void *after(void *unused) {
    for (int left = COUNT; left > 0; left--) {
        nvtxDomainRangePushEx(domain, &event);
        nvtxDomainRangePop(domain);
    }
    return unused;
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    alarm(60);
    domain = nvtxDomainCreateA("early");
    event = named(NULL);
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(domain, "after");
    ranges("before", COUNT);
    if (IS("run")) CHECK(system(argv[2]) == 0);
    if (IS("user")) CHECK(setgid(65534) == 0 && setuid(65534) == 0);
    if (IS("root")) CHECK(chroot("empty") == 0 && chdir("/") == 0);
    if (IS("close")) for (int fd = 0; fd < 1024; fd++) close(fd);
    if (IS("exhaust")) {
        CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16}) == 0);
        while (open("/dev/null", O_RDONLY) >= 0) {}
    }
    after(NULL);
    pthread_join(spawn(after, NULL), NULL);
    pid_t child = fork();
    if (child == 0) after(NULL), _exit(0);
    reap(child);
    if (IS("kill-group")) kill(0, SIGKILL);
}
