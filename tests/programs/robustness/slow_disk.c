// Preloaded, this delays writes to the files in any folder named _wiretap, and leaves a mark when it has.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void delay(int descriptor, useconds_t time) {
  char link[64], path[4096] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/_wiretap/")) {
    close(open("delayed", O_CREAT | O_WRONLY, 0600));
    usleep(time);
  }
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
  delay(descriptor, count > 4096 ? 50000 : 2000);
  return syscall(SYS_write, descriptor, bytes, count);
}

// A history's blocks take longer than the scheduler would wait for a thread that sleeps in native code.
ssize_t pwrite64(int descriptor, const void *bytes, size_t count, off64_t offset) {
  delay(descriptor, 200000);
  return syscall(SYS_pwrite64, descriptor, bytes, count, offset);
}
