// signals same-group|own-group: waits for a signal, and exits with its number unless it comes twice.
#include "common.h"

int main(int argc, char **argv) {
    CHECK(argc == 2);
    if (IS("own-group")) CHECK(setpgid(0, 0) == 0);
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGCONT);
    sigprocmask(SIG_BLOCK, &all, NULL);
    ranges("ready", 1);
    CHECK(write(1, "\n", 1) == 1);
    int signal = sigtimedwait(&all, NULL, &(struct timespec){.tv_sec = 20});
    if (signal < 0) puts("no signal came");
    CHECK(signal > 0 && sigtimedwait(&all, NULL, &(struct timespec){.tv_nsec = 50000000}) < 0);
    return signal;
}
