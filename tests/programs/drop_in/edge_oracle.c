/*
 * Counts call edges the slow way, to check CallGraph against. It rewrites nothing: at each method entry, it reads the
 * stack. The option names the output, whose lines are caller, offset, callee and count, with tabs between.
 * Some JDKs send no event for a class initialiser that only returns, so each of those has a line with just its name.
 */
#define _GNU_SOURCE
#include <jvmti.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 18 };

struct method {
    struct method *next;
    jmethodID id;
    char *name; /* NULL for the JDK's. */
};

struct edge {
    struct edge *next;
    const char *caller, *callee;
    jlocation offset;
    long count;
};

static struct method *methods[BUCKETS];
static struct edge *edges[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *output;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "edge oracle: %s failed\n", what);
        _Exit(1);
    }
}

/* A thread may still be running as the JVM dies. */
static int succeeded(jvmtiError error, const char *what) {
    require(error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_WRONG_PHASE, what);
    return error == JVMTI_ERROR_NONE;
}

#define ASK(function, ...) succeeded((*jvmti)->function(jvmti, __VA_ARGS__), #function)

static size_t bucket(uint64_t key) {
    return (key * 0x9e3779b97f4a7c15u >> 32) % BUCKETS;
}

static int has_in_name(jvmtiEnv *jvmti, jclass class, const char *part) {
    char *name;
    if (!class || !ASK(GetClassSignature, class, &name, NULL)) return 0;
    int found = strstr(name, part) != NULL;
    ASK(Deallocate, (unsigned char *) name);
    return found;
}

/* Whether the JDK ships this class or has generated it. */
static int is_of_jdk(jvmtiEnv *jvmti, JNIEnv *jni, jclass class) {
    jobject loader;
    if (!ASK(GetClassLoader, class, &loader) || !loader) return 1;
    jclass loader_class = (*jni)->GetObjectClass(jni, loader);
    return has_in_name(jvmti, loader_class, "$PlatformClassLoader;")
        || has_in_name(jvmti, loader_class, "$ExtClassLoader;")
        || has_in_name(jvmti, loader_class, "reflect/DelegatingClassLoader;")
        || has_in_name(jvmti, loader_class, "Lsun/reflect/misc/MethodUtil;")
        || has_in_name(jvmti, class, "$$Lambda")
        || has_in_name(jvmti, class, "$$InjectedInvoker")
        || has_in_name(jvmti, (*jni)->GetSuperclass(jni, class), "Ljava/lang/reflect/Proxy;");
}

static char *describe(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id) {
    char *owner, *name, *descriptor, *text = NULL;
    jclass class;
    require((*jni)->PushLocalFrame(jni, 8) == 0, "PushLocalFrame");
    if (ASK(GetMethodDeclaringClass, id, &class) && !is_of_jdk(jvmti, jni, class)
        && ASK(GetClassSignature, class, &owner, NULL) && ASK(GetMethodName, id, &name, &descriptor, NULL)) {
        require(asprintf(&text, "%.*s.%s:%s", (int) strlen(owner) - 2, owner + 1, name, descriptor) > 0, "asprintf");
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return text;
}

/* As owner.name:descriptor, or NULL for a method of the JDK. */
static const char *name_of(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id) {
    struct method **first = &methods[bucket((uintptr_t) id)], *method = *first;
    while (method && method->id != id) method = method->next;
    if (!method) {
        require((method = malloc(sizeof *method)) != NULL, "malloc");
        *method = (struct method) {*first, id, describe(jvmti, jni, id)};
        *first = method;
    }
    return method->name;
}

static void count(const char *caller, jlocation offset, const char *callee) {
    struct edge **first = &edges[bucket((uintptr_t) caller * 31 + (uintptr_t) callee + offset)], *edge = *first;
    while (edge && (edge->caller != caller || edge->offset != offset || edge->callee != callee)) edge = edge->next;
    if (!edge) {
        require((edge = malloc(sizeof *edge)) != NULL, "malloc");
        *edge = (struct edge) {*first, caller, callee, offset, 0};
        *first = edge;
    }
    edge->count++;
}

static void JNICALL entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id) {
    pthread_mutex_lock(&lock);
    const char *callee = name_of(jvmti, jni, id), *caller = NULL;
    if (callee) {
        jmethodID frame;
        jlocation offset;
        for (int depth = 1; !caller; depth++) {
            jvmtiError error = (*jvmti)->GetFrameLocation(jvmti, NULL, depth, &frame, &offset);
            if (error == JVMTI_ERROR_NO_MORE_FRAMES || !succeeded(error, "GetFrameLocation")) break;
            caller = name_of(jvmti, jni, frame);
        }
        count(caller, caller ? offset : -1, callee);
    }
    pthread_mutex_unlock(&lock);
}

static void list_empty_initialisers(jvmtiEnv *jvmti, JNIEnv *jni) {
    jint class_count, method_count, status, length;
    jclass *classes;
    jmethodID *ids;
    unsigned char *code;
    ASK(GetLoadedClasses, &class_count, &classes);
    for (jclass *class = classes; class < classes + class_count; class++) {
        ASK(GetClassStatus, *class, &status);
        if (!(status & JVMTI_CLASS_STATUS_INITIALIZED) || !ASK(GetClassMethods, *class, &method_count, &ids)) continue;
        for (jmethodID *id = ids; id < ids + method_count; id++) {
            const char *name = name_of(jvmti, jni, *id);
            if (name && strstr(name, ".<clinit>:") && ASK(GetBytecodes, *id, &length, &code) && length == 1) {
                fprintf(output, "%s\n", name);
            }
        }
    }
}

static void JNICALL dying(jvmtiEnv *jvmti, JNIEnv *jni) {
    pthread_mutex_lock(&lock);
    list_empty_initialisers(jvmti, jni);
    for (size_t index = 0; index < BUCKETS; index++) {
        for (struct edge *edge = edges[index]; edge; edge = edge->next) {
            const char *caller = edge->caller ? edge->caller : "";
            fprintf(output, "%s\t%ld\t%s\t%ld\n", caller, (long) edge->offset, edge->callee, edge->count);
        }
    }
    require(fclose(output) == 0, "writing");
    pthread_mutex_unlock(&lock);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *path, void *reserved) {
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_generate_method_entry_events = 1, .can_get_bytecodes = 1};
    jvmtiEventCallbacks callbacks = {.MethodEntry = entered, .VMDeath = dying};
    require(path && (output = fopen(path, "w")), "opening the output");
    require((*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION_1_0) == JNI_OK, "GetEnv");
    ASK(AddCapabilities, &capabilities);
    ASK(SetEventCallbacks, &callbacks, sizeof callbacks);
    ASK(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_METHOD_ENTRY, NULL);
    ASK(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
    return JNI_OK;
}
