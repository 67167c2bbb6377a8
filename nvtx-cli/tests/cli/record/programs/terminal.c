// terminal hang-up|interrupt COMMAND...: runs the command as a new terminal's session leader, acts
// once it has printed something, and exits with its status.
#include "common.h"
#include <fcntl.h>

int main(int argc, char **argv) {
    CHECK(argc > 2);
    alarm(30);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), status;
    CHECK(terminal >= 0 && unlockpt(terminal) == 0);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGHUP, SIG_DFL);
        signal(SIGINT, SIG_DFL);
        CHECK(setsid() > 0 && dup2(open(ptsname(terminal), O_RDWR), 1) == 1);
        execv(argv[2], argv + 2);
    }
    char byte;
    CHECK(read(terminal, &byte, 1) == 1);
    CHECK(IS("hang-up") ? close(terminal) == 0 : write(terminal, "\3", 1) == 1);
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}
