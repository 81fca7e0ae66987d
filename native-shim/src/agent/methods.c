/* Numbers the methods that turn up in stacks, and describes them to the driver. A signal handler may not ask the JVM
 * for names, so a thread of the agent's does. */
#include "agent.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 17, REACH = 64 };

static struct known_method {
    _Atomic(jmethodID) id;
    _Atomic uint32_t number;
} known[SLOTS];

/* The methods in the order in which they were numbered. */
static struct known_method *_Atomic queue[MAX_JAVA_METHODS];
static _Atomic uint32_t queued, described, wake_ups;

static jobject system_group;
static pthread_t describer;
static bool has_describer;
static uint32_t served_connection;

void wake_describer(void) {
    atomic_fetch_add(&wake_ups, 1);
    host->kernel_call(SYS_futex, (long)&wake_ups, FUTEX_WAKE_PRIVATE, 1, 0, 0, 0);
}

void forget_methods(void) {
    if (!has_describer) return;
    wake_describer();
    pthread_join(describer, NULL);
    has_describer = false;
    for (size_t i = 0; i < SLOTS; i++)
        if (LOAD(known[i].id)) known[i] = (struct known_method){0};
    for (uint32_t i = 0; i < MAX_JAVA_METHODS && i < LOAD(queued); i++) STORE(queue[i], NULL);
    STORE(queued, 0);
    STORE(described, 0);
}

static uint32_t enqueue(struct known_method *slot) {
    uint64_t number = ADD(jvm_memory(host->shared)->methods_claimed, 1) + 1;
    uint32_t place = number < MAX_JAVA_METHODS ? ADD(queued, 1) : MAX_JAVA_METHODS;
    if (place >= MAX_JAVA_METHODS) return 0;
    STORE(slot->number, (uint32_t)number);
    STORE(queue[place], slot);
    wake_describer();
    return (uint32_t)number;
}

uint32_t number_of(jmethodID method) {
    uint64_t first = mix(0, (uintptr_t)method);
    for (unsigned i = 0; method && i < REACH; i++) {
        struct known_method *slot = &known[(first + i) % SLOTS];
        jmethodID found = LOAD(slot->id);
        if (!found && atomic_compare_exchange_strong(&slot->id, &found, method)) return enqueue(slot);
        if (found == method) return LOAD(slot->number);
    }
    return 0;
}

struct record {
    FILE *out;
    char *text;
    size_t length;
};

static bool begin_record(struct record *record) {
    record->out = open_memstream(&record->text, &record->length);
    return record->out != NULL;
}

static void publish(struct record *record, _Atomic uint32_t *where) {
    struct java *java = jvm_memory(host->shared);
    if (fclose(record->out) == 0) {
        uint64_t at = ADD(java->text_used, record->length + 1);
        if (at < JAVA_TEXT_BYTES && record->length < JAVA_TEXT_BYTES - at) {
            memcpy(java->text + at, record->text, record->length + 1);
            STORE(*where, (uint32_t)at + 1);
        }
    }
    free(record->text);
}

static void put_field(FILE *out, const char *text) {
    for (; text && *text; text++) fputc(*text == '\n' ? ' ' : *text, out);
    fputc('\n', out);
}

static void put_object(FILE *out, JNIEnv *jni, jobject object) {
    char *text = text_of(jni, object);
    (*jni)->ExceptionClear(jni);
    put_field(out, text);
    free(text);
}

static void put_origin(FILE *out, JNIEnv *jni, jclass owner) {
    jobject loader = NULL;
    (*jvmti)->GetClassLoader(jvmti, owner, &loader);
    if (!loader) {
        put_field(out, "boot");
        return;
    }
    jobject domain = call_method(jni, owner, "getProtectionDomain", "()Ljava/security/ProtectionDomain;");
    jobject source = call_method(jni, domain, "getCodeSource", "()Ljava/security/CodeSource;");
    put_object(out, jni, call_method(jni, source, "getLocation", "()Ljava/net/URL;"));
}

static void put_lines(FILE *out, jmethodID method) {
    jint count = 0;
    jvmtiLineNumberEntry *lines = NULL;
    (*jvmti)->GetLineNumberTable(jvmti, method, &count, &lines);
    for (jint i = 0; lines && i < count; i++)
        fprintf(out, "%d %d ", (int)lines[i].start_location, lines[i].line_number);
    fputc('\n', out);
    release(lines);
}

/* The text stays empty if the class has been unloaded. */
static void put_method(FILE *out, JNIEnv *jni, jmethodID method) {
    jclass owner;
    char *texts[4] = {0};
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &owner) != JVMTI_ERROR_NONE || !owner) return;
    (*jvmti)->GetClassSignature(jvmti, owner, &texts[0], NULL);
    (*jvmti)->GetMethodName(jvmti, method, &texts[1], &texts[2], NULL);
    (*jvmti)->GetSourceFileName(jvmti, owner, &texts[3]);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        put_field(out, texts[i]);
        release(texts[i]);
    }
    put_origin(out, jni, owner);
    put_lines(out, method);
}

void describe_new_methods(JNIEnv *jni) {
    for (uint32_t next; (next = LOAD(described)) < MAX_JAVA_METHODS && LOAD(queue[next]);) {
        struct record record;
        if (!atomic_compare_exchange_strong(&described, &next, next + 1) || !begin_record(&record)) continue;
        if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) == JNI_OK) {
            put_method(record.out, jni, LOAD(queue[next]->id));
            (*jni)->PopLocalFrame(jni, NULL);
        }
        (*jni)->ExceptionClear(jni);
        publish(&record, &jvm_memory(host->shared)->methods[LOAD(queue[next]->number)]);
    }
}

void describe_jvm(JNIEnv *jni) {
    static const char *const PROPERTIES[] = {"user.dir", "java.class.path", "jdk.module.path", "sun.java.command"};
    uint64_t index = ADD(jvm_memory(host->shared)->jvm_count, 1);
    struct record record;
    if (index >= MAX_JVMS || !begin_record(&record)) return;
    jclass system = (*jni)->FindClass(jni, "java/lang/System");
    for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++) {
        jstring name = (*jni)->NewStringUTF(jni, PROPERTIES[i]);
        put_object(record.out, jni,
                   call_static(jni, system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", name));
    }
    publish(&record, &jvm_memory(host->shared)->jvms[index]);
}

static void *keep_describing(void *unused) {
    JNIEnv *jni;
    JavaVMAttachArgs arguments = {.version = JNI_VERSION_1_8, .name = "rocprof-sys-causal", .group = system_group};
    if ((*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&jni, &arguments) != JNI_OK) return unused;
    host->set_jni(NULL);
    for (uint32_t seen = LOAD(wake_ups); served_connection && host->connection() == served_connection;
         seen = LOAD(wake_ups)) {
        describe_new_methods(jni);
        host->kernel_call(SYS_futex, (long)&wake_ups, FUTEX_WAIT_PRIVATE, seen, 0, 0, 0);
    }
    remove_places(jni);
    reconnect_progress_library(jni);
    (*java_vm)->DetachCurrentThread(java_vm);
    return unused;
}

/* In the JVM's own group of threads, where the application does not count it. */
bool start_describing(JNIEnv *jni, uint32_t connection) {
    jint count;
    jthreadGroup *groups;
    if ((*jvmti)->GetTopThreadGroups(jvmti, &count, &groups) != JVMTI_ERROR_NONE) return false;
    if (!system_group) system_group = (*jni)->NewGlobalRef(jni, groups[0]);
    release(groups);
    served_connection = connection;
    return has_describer = pthread_create(&describer, NULL, keep_describing, NULL) == 0;
}
