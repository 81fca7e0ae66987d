/* The places that the user names, which the driver's class Rewriter adds to classes as they are loaded. */
#include "agent.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REWRITER "causal.experiments.code.jvm.Rewriter"

static jclass rewriter;
static _Atomic int point_of_place[MAX_PLACES];
/* A place's number in a class tells its connection too: a method that is running keeps its old code. */
enum { ROUNDS = INT16_MAX / MAX_PLACES };
static _Atomic int round_of_places;
/* The names of the classes that have been changed. */
static char *_Atomic changed_classes[4096];
static _Atomic unsigned changed_count;
static __thread bool is_rewriting, carries_virtual_threads;

static int point_of(jint place) {
    return place / MAX_PLACES == LOAD(round_of_places) ? LOAD(point_of_place[(unsigned)place % MAX_PLACES]) : -1;
}

static void JNICALL visit_place(JNIEnv *jni, jclass owner, jint place) { host->add_visits(point_of(place), 1); }
static void JNICALL end_place(JNIEnv *jni, jclass owner, jint place) { host->end_request(CALLER, point_of(place)); }

/* The calls of one thread nest, but those of the virtual threads that take turns on it do not. */
static void JNICALL begin_place(JNIEnv *jni, jclass owner, jint place) {
    bool nests = host->shared->places.all[(unsigned)place % MAX_PLACES].kind == PLACE_CALL && !carries_virtual_threads;
    (nests ? host->begin_nested_request : host->begin_request)(CALLER, point_of(place));
}

void note_thread(JNIEnv *jni, jthread thread) {
    char *signature;
    if ((*jvmti)->GetClassSignature(jvmti, (*jni)->GetObjectClass(jni, thread), &signature, NULL) != JVMTI_ERROR_NONE)
        return;
    carries_virtual_threads = strcmp(signature, "Ljdk/internal/misc/CarrierThread;") == 0;
    release(signature);
}

static size_t place_count(void) { return (size_t)clamp((int64_t)LOAD(host->shared->places.count), 0, MAX_PLACES); }

static void report_exception(JNIEnv *jni, struct named_place *first, size_t count) {
    jthrowable exception = (*jni)->ExceptionOccurred(jni);
    if (!exception) return;
    (*jni)->ExceptionClear(jni);
    char *text = text_of(jni, exception);
    (*jni)->ExceptionClear(jni);
    for (struct named_place *place = first; text && place < first + count; place++)
        if (place->java_word[0]) snprintf(place->runtime_problem, sizeof place->runtime_problem, "%s", text);
    free(text);
}

/* In a class loader of its own, so that the application sees neither it nor its ASM. */
static jclass load_rewriter(JNIEnv *jni, const char *class_path) {
    jobject each[MAX_RUNTIME_FILES];
    jsize count = 0;
    char *words = strdup(class_path), *rest = words;
    for (char *word; rest && count < MAX_RUNTIME_FILES && (word = strsep(&rest, " ")) && *word;)
        each[count++] = new_object(jni, "java/net/URL", "(Ljava/lang/String;)V", (*jni)->NewStringUTF(jni, word));
    free(words);
    jobject last = count ? each[count - 1] : NULL;
    jobject urls = last ? (*jni)->NewObjectArray(jni, count, (*jni)->GetObjectClass(jni, last), NULL) : NULL;
    for (jsize i = 0; urls && i < count; i++) (*jni)->SetObjectArrayElement(jni, urls, i, each[i]);
    jobject loader =
        new_object(jni, "java/net/URLClassLoader", "([Ljava/net/URL;Ljava/lang/ClassLoader;)V", urls, NULL);
    jstring name = loader ? (*jni)->NewStringUTF(jni, REWRITER) : NULL;
    /* A search for what no jar has opens them all, while their paths still lead to them. */
    call_method(jni, loader, "findResource", "(Ljava/lang/String;)Ljava/net/URL;", name);
    return call_method(jni, loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", name);
}

static bool define_hooks(JNIEnv *jni) {
    static const JNINativeMethod NATIVES[] = {
        {"visit", "(I)V", visit_place}, {"begin", "(I)V", begin_place}, {"end", "(I)V", end_place}};
    jbyteArray file = call_static(jni, rewriter, "hooks", "()[B");
    jbyte *bytes = file ? (*jni)->GetByteArrayElements(jni, file, NULL) : NULL;
    if (!bytes) return false;
    jclass hooks = (*jni)->DefineClass(jni, NULL, NULL, bytes, (*jni)->GetArrayLength(jni, file));
    (*jni)->ReleaseByteArrayElements(jni, file, bytes, JNI_ABORT);
    return hooks && (*jni)->RegisterNatives(jni, hooks, NATIVES, COUNT_OF(NATIVES)) == JNI_OK;
}

bool prepare_places(JNIEnv *jni, const char *class_path) {
    static bool has_hooks;
    struct named_place *all = host->shared->places.all;
    bool is_wanted = false;
    for (size_t i = 0; i < place_count(); i++) is_wanted |= all[i].java_word[0] != '\0';
    jclass loaded = is_wanted && !rewriter ? load_rewriter(jni, class_path) : NULL;
    if (loaded) rewriter = (*jni)->NewGlobalRef(jni, loaded);
    has_hooks = has_hooks || define_hooks(jni);
    report_exception(jni, all, place_count());
    return is_wanted && has_hooks;
}

static bool may_hold(JNIEnv *jni, jclass type, const struct named_place *place) {
    char *signature = NULL, *source = NULL;
    (*jvmti)->GetClassSignature(jvmti, type, &signature, NULL);
    (*jvmti)->GetSourceFileName(jvmti, type, &source);
    jmethodID method = (*jni)->GetStaticMethodID(jni, rewriter, "mayHold",
                                                 "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)Z");
    bool may = method && signature &&
               (*jni)->CallStaticBooleanMethod(jni, rewriter, method, (*jni)->NewStringUTF(jni, signature),
                                               (*jni)->NewStringUTF(jni, source ? source : ""),
                                               (*jni)->NewStringUTF(jni, place->text));
    (*jni)->ExceptionClear(jni);
    release(signature);
    release(source);
    return may;
}

/* Only the classes whose names fit: a cache can hold tens of thousands, and each takes milliseconds to transform. */
static void add_places_to(JNIEnv *jni, jclass type) {
    jobject loader = NULL;
    jboolean is_modifiable = false;
    (*jvmti)->GetClassLoader(jvmti, type, &loader);
    (*jvmti)->IsModifiableClass(jvmti, type, &is_modifiable);
    for (size_t i = 0; loader && is_modifiable && i < place_count(); i++) {
        struct named_place *place = &host->shared->places.all[i];
        if (!place->java_word[0] || !may_hold(jni, type, place)) continue;
        jvmtiError error = (*jvmti)->RetransformClasses(jvmti, 1, &type);
        if (error != JVMTI_ERROR_NONE)
            snprintf(place->runtime_problem, sizeof place->runtime_problem,
                     "its class was loaded early, and the JVM refused to change it (JVMTI error %d).", error);
        return;
    }
}

void add_places_to_loaded_classes(JNIEnv *jni) { for_loaded_classes(jni, add_places_to); }

static unsigned count_changed(void) { return (unsigned)min_of(LOAD(changed_count), COUNT_OF(changed_classes)); }

/* The signature is the name between "L" and ";". */
static void restore_if_changed(JNIEnv *jni, jclass type) {
    char *signature = NULL;
    if ((*jvmti)->GetClassSignature(jvmti, type, &signature, NULL) != JVMTI_ERROR_NONE) return;
    signature[strlen(signature) - 1] = '\0';
    bool was_changed = false;
    for (unsigned i = 0; *signature && i < count_changed(); i++)
        was_changed |= LOAD(changed_classes[i]) && strcmp(LOAD(changed_classes[i]), signature + 1) == 0;
    if (was_changed) (*jvmti)->RetransformClasses(jvmti, 1, &type);
    release(signature);
}

void remove_places(JNIEnv *jni) {
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
    STORE(round_of_places, (LOAD(round_of_places) + 1) % ROUNDS);
    if (count_changed()) for_loaded_classes(jni, restore_if_changed);
    for (unsigned i = 0; i < count_changed(); i++) free(atomic_exchange(&changed_classes[i], NULL));
    STORE(changed_count, 0);
}

/* NULL if the class does not hold the place. */
static jbyteArray with_place(JNIEnv *jni, jbyteArray file, int index) {
    struct named_place *place = &host->shared->places.all[index];
    jstring text = (*jni)->NewStringUTF(jni, place->text);
    jbyteArray changed = call_static(jni, rewriter, "rewrite", "([BLjava/lang/String;II)[B", file, text,
                                     (jint)place->kind, (jint)(LOAD(round_of_places) * MAX_PLACES + index));
    report_exception(jni, place, 1);
    if (!changed) return NULL;
    STORE(point_of_place[index], host->point_named(place->point, place->kind == PLACE_VISIT ? 0 : POINT_LATENCY));
    ADD(place->runtime_copies, 1);
    return changed;
}

static jbyteArray with_places(JNIEnv *jni, const unsigned char *bytes, jint length) {
    jbyteArray original = NULL, changed = NULL;
    for (size_t i = 0; i < place_count(); i++) {
        const char *word = host->shared->places.all[i].java_word;
        if (!word[0] || !memmem(bytes, length, word, strnlen(word, MAX_PLACE_BYTES))) continue;
        if (!original && (original = (*jni)->NewByteArray(jni, length)))
            (*jni)->SetByteArrayRegion(jni, original, 0, length, (const jbyte *)bytes);
        if (!original) return NULL;
        jbyteArray next = with_place(jni, changed ? changed : original, (int)i);
        if (next) changed = next;
    }
    return changed;
}

/* The boot loader's classes are left alone: the rewriter itself runs on them. */
void JNICALL add_places(jvmtiEnv *tool, JNIEnv *jni, jclass redefined, jobject loader, const char *name, jobject domain,
                        jint length, const unsigned char *bytes, jint *new_length, unsigned char **new_bytes) {
    if (!loader || is_rewriting || (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) return;
    is_rewriting = true;
    jbyteArray changed = with_places(jni, bytes, length);
    (*jni)->ExceptionClear(jni);
    jint changed_length = changed ? (*jni)->GetArrayLength(jni, changed) : 0;
    if (changed && (*jvmti)->Allocate(jvmti, changed_length, new_bytes) == JVMTI_ERROR_NONE) {
        (*jni)->GetByteArrayRegion(jni, changed, 0, changed_length, (jbyte *)*new_bytes);
        *new_length = changed_length;
        unsigned slot = name ? ADD(changed_count, 1) : UINT_MAX;
        if (slot < COUNT_OF(changed_classes)) STORE(changed_classes[slot], strdup(name));
    }
    is_rewriting = false;
    (*jni)->PopLocalFrame(jni, NULL);
}
