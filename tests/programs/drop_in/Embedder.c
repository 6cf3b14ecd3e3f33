/* Starts a JVM inside itself, after doing something that must not happen twice. */
#include <jni.h>
#include <stdio.h>

int main(void) {
    JavaVM *vm;
    void *env;
    JavaVMInitArgs arguments = {.version = JNI_VERSION_1_6};
    puts("host started");
    fflush(stdout);
    return JNI_CreateJavaVM(&vm, &env, &arguments);
}
