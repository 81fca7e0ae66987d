/* A JVM agent that prints the calls of the Java binding. It numbers latency points 20 and the others 10. */
#include <jni.h>
#include <stdio.h>

#define NATIVE(type, name, ...)                                                                                        \
    JNIEXPORT type Java_causal_progress_Progress_##name(JNIEnv *env, jclass owner, __VA_ARGS__)

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved) { return JNI_OK; }

NATIVE(jint, nativePoint, jstring name, jboolean latency) {
    fprintf(stderr, "point(%s) ", (*env)->GetStringUTFChars(env, name, NULL));
    return latency ? 20 : 10;
}

NATIVE(void, nativeVisit, jint point) { fprintf(stderr, "visit(%d) ", point); }
NATIVE(void, nativeBegin, jint point) { fprintf(stderr, "begin(%d) ", point); }
NATIVE(void, nativeEnd, jint point) { fprintf(stderr, "end(%d) ", point); }
