/* The native methods of NativeWait.java. They use no JNI, so they need no header. */
#include <semaphore.h>

static sem_t released;

__attribute__((constructor)) static void set_up(void) { sem_init(&released, 0, 0); }

void Java_NativeWait_await(void) {
    while (sem_wait(&released) != 0) {}
}

void Java_NativeWait_release(void) { sem_post(&released); }
