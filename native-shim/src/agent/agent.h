/* The JVMTI agent. The shim loads it once the JVM exists, before the application's first class, or when
 * a driver attaches. It stays from then on, and starts afresh for each driver. */
#pragma once
#include "runtimes/jvm/agent_interface.h"

#include <jvmti.h>

enum { LOCAL_REFERENCES = 128 };

extern const struct java_host *host;
extern JavaVM *java_vm;
extern jvmtiEnv *jvmti;

static inline void release(void *from_jvmti) { (*jvmti)->Deallocate(jvmti, from_jvmti); }

/* frames.c */
void prepare_walks(void *walker, struct java_agent *agent);
void note_generated_code(const void *start, jint length);

/* methods.c */
/* Async-signal-safe: the method's number in the shared memory, or 0 if there is no room. Its description follows. */
uint32_t number_of(jmethodID method);
/* Until this connection ends. The same thread then takes the places out. */
bool start_describing(JNIEnv *jni, uint32_t connection);
/* Async-signal-safe. */
void wake_describer(void);
/* Waits until the last connection's work is undone, and forgets its methods. */
void forget_methods(void);
void describe_new_methods(JNIEnv *jni);
void describe_jvm(JNIEnv *jni);

/* marks.c */
bool is_progress_library(jclass type);
void bind_progress_library(JNIEnv *jni, jclass progress);
/* Tells the library whether a profiler is there now. */
void reconnect_progress_library(JNIEnv *jni);

/* places.c */
/* Returns whether there are places to look for in classes. */
bool prepare_places(JNIEnv *jni, const char *class_path);
void remove_places(JNIEnv *jni);
/* Has add_places see the classes that were loaded before the agent, such as those from an AOT cache. */
void add_places_to_loaded_classes(JNIEnv *jni);
/* Call it on each new thread. */
void note_thread(JNIEnv *jni, jthread thread);
void JNICALL add_places(jvmtiEnv *tool, JNIEnv *jni, jclass redefined, jobject loader, const char *name, jobject domain,
                        jint length, const unsigned char *bytes, jint *new_length, unsigned char **new_bytes);

/* calls.c: these do nothing, and give NULL, for a NULL object or after an exception. */
jobject call_method(JNIEnv *jni, jobject object, const char *name, const char *signature, ...);
jobject call_static(JNIEnv *jni, jclass owner, const char *name, const char *signature, ...);
jobject new_object(JNIEnv *jni, const char *class_name, const char *signature, ...);
void for_loaded_classes(JNIEnv *jni, void (*visit_class)(JNIEnv *jni, jclass type));
/* What toString gives, or an empty text; the caller frees it. */
char *text_of(JNIEnv *jni, jobject object);
