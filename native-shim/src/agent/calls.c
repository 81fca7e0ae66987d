/* Calls into Java by name, which do nothing once an exception is pending, so that a chain of them needs one check. */
#include "agent.h"

#include <string.h>

const struct java_host *host;
JavaVM *java_vm;
jvmtiEnv *jvmti;

static bool has_failed(JNIEnv *jni) { return (*jni)->ExceptionCheck(jni); }

jobject call_method(JNIEnv *jni, jobject object, const char *name, const char *signature, ...) {
    if (has_failed(jni) || !object) return NULL;
    jmethodID method = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, object), name, signature);
    va_list arguments;
    va_start(arguments, signature);
    jobject result = method ? (*jni)->CallObjectMethodV(jni, object, method, arguments) : NULL;
    va_end(arguments);
    return has_failed(jni) ? NULL : result;
}

jobject call_static(JNIEnv *jni, jclass owner, const char *name, const char *signature, ...) {
    if (has_failed(jni) || !owner) return NULL;
    jmethodID method = (*jni)->GetStaticMethodID(jni, owner, name, signature);
    va_list arguments;
    va_start(arguments, signature);
    jobject result = method ? (*jni)->CallStaticObjectMethodV(jni, owner, method, arguments) : NULL;
    va_end(arguments);
    return has_failed(jni) ? NULL : result;
}

jobject new_object(JNIEnv *jni, const char *class_name, const char *signature, ...) {
    jclass type = has_failed(jni) ? NULL : (*jni)->FindClass(jni, class_name);
    jmethodID constructor = type ? (*jni)->GetMethodID(jni, type, "<init>", signature) : NULL;
    va_list arguments;
    va_start(arguments, signature);
    jobject result = constructor ? (*jni)->NewObjectV(jni, type, constructor, arguments) : NULL;
    va_end(arguments);
    return has_failed(jni) ? NULL : result;
}

char *text_of(JNIEnv *jni, jobject object) {
    jstring string = call_method(jni, object, "toString", "()Ljava/lang/String;");
    const char *chars = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
    char *text = strdup(chars ? chars : "");
    if (chars) (*jni)->ReleaseStringUTFChars(jni, string, chars);
    return text;
}

void for_loaded_classes(JNIEnv *jni, void (*visit_class)(JNIEnv *jni, jclass type)) {
    jint count;
    jclass *classes;
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) return;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) == JVMTI_ERROR_NONE) {
        (*jni)->EnsureLocalCapacity(jni, count + LOCAL_REFERENCES);
        for (jint i = 0; i < count && (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) == JNI_OK; i++) {
            visit_class(jni, classes[i]);
            (*jni)->PopLocalFrame(jni, NULL);
        }
        release(classes);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}
