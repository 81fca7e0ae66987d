/* The native methods of the Java library with which a program marks its progress. */
#include "agent.h"

#include <stdlib.h>
#include <string.h>

static int checked(jint point) { return point >= 0 && point < MAX_POINTS ? point : -1; }

static jint JNICALL find_point(JNIEnv *jni, jclass owner, jstring name, jboolean is_latency) {
    char *text = text_of(jni, name);
    int point = host->point_named(text, is_latency ? POINT_LATENCY : 0);
    free(text);
    return point;
}

static void JNICALL visit(JNIEnv *jni, jclass owner, jint point) { host->add_visits(checked(point), 1); }
static void JNICALL begin(JNIEnv *jni, jclass owner, jint point) { host->begin_request(CALLER, checked(point)); }
static void JNICALL end(JNIEnv *jni, jclass owner, jint point) { host->end_request(CALLER, checked(point)); }

static jlong JNICALL start(JNIEnv *jni, jclass owner, jint point) {
    return (jlong)host->start_request(CALLER, checked(point));
}

static void JNICALL finish(JNIEnv *jni, jclass owner, jint point, jlong token) {
    host->finish_request(CALLER, checked(point), token);
}

bool is_progress_library(jclass type) {
    char *signature;
    if ((*jvmti)->GetClassSignature(jvmti, type, &signature, NULL) != JVMTI_ERROR_NONE) return false;
    bool is_library = strcmp(signature, "Lcausal/progress/Progress;") == 0;
    release(signature);
    return is_library;
}

void bind_progress_library(JNIEnv *jni, jclass progress) {
    static const JNINativeMethod NATIVES[] = {{"nativePoint", "(Ljava/lang/String;Z)I", find_point},
                                              {"nativeBegin", "(I)V", begin},
                                              {"nativeEnd", "(I)V", end},
                                              {"nativeVisit", "(I)V", visit},
                                              {"nativeStart", "(I)J", start},
                                              {"nativeFinish", "(IJ)V", finish}};
    /* One by one, since an older library lacks some. */
    for (size_t i = 0; i < COUNT_OF(NATIVES); i++)
        if ((*jni)->RegisterNatives(jni, progress, &NATIVES[i], 1) != JNI_OK) (*jni)->ExceptionClear(jni);
}

static void reconnect(JNIEnv *jni, jclass type) {
    jmethodID method = is_progress_library(type) ? (*jni)->GetStaticMethodID(jni, type, "reconnect", "(Z)V") : NULL;
    if (method) (*jni)->CallStaticVoidMethod(jni, type, method, (jboolean)(host->connection() != 0));
    (*jni)->ExceptionClear(jni);
}

void reconnect_progress_library(JNIEnv *jni) { for_loaded_classes(jni, reconnect); }
