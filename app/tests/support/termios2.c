// Preloaded into a node that runs under qemu-user. Debian 12's does not pass on TCGETS2 and TCSETS2, with which
// the node sets a port's speed, so they become the older calls. A pseudo-terminal has no speed to lose.

#include <asm/ioctls.h>
#include <asm/termbits.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int ioctl(int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);

    // The older structure is the newer without the two speeds at its end.
    if (request == TCGETS2) {
        struct termios2 *settings = argument;
        settings->c_ispeed = settings->c_ospeed = 38400;
        return (int)syscall(SYS_ioctl, descriptor, TCGETS, settings);
    }
    if (request == TCSETS2) {
        struct termios2 settings = *(struct termios2 *)argument;
        settings.c_cflag = (settings.c_cflag & ~(CBAUD | CIBAUD)) | B38400;
        return (int)syscall(SYS_ioctl, descriptor, TCSETS, &settings);
    }
    return (int)syscall(SYS_ioctl, descriptor, request, argument);
}
