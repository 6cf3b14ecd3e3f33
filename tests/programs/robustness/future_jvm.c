// An agent that makes the JVM tell later agents that it is JDK 99.
#include <jvmti.h>

static struct JNIInvokeInterface_ vm_functions;
static struct jvmtiInterface_1_ jvmti_functions;
static jint (*real_get_env)(JavaVM *, void **, jint);

static jvmtiError get_version(jvmtiEnv *jvmti, jint *version) {
  *version = JVMTI_VERSION_INTERFACE_JVMTI | 99 << JVMTI_VERSION_SHIFT_MAJOR;
  return JVMTI_ERROR_NONE;
}

static jint get_env(JavaVM *vm, void **result, jint version) {
  jint status = real_get_env(vm, result, version);
  if (status == JNI_OK && (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI) {
    jvmtiEnv *jvmti = *result;
    jvmti_functions = **jvmti;
    jvmti_functions.GetVersionNumber = get_version;
    *jvmti = &jvmti_functions;
  }
  return status;
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  vm_functions = **vm;
  real_get_env = vm_functions.GetEnv;
  vm_functions.GetEnv = get_env;
  *vm = &vm_functions;
  return JNI_OK;
}
