/* The native method of NativeId.java. */
#include <unistd.h>

int Java_NativeId_processId(void) { return getpid(); }
