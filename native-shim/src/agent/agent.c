/* The agent's entry. It asks the JVM for the events that the other files need, and passes them on. */
#include "agent.h"

static struct java_agent agent;

static void JNICALL on_thread_start(jvmtiEnv *tool, JNIEnv *jni, jthread thread) {
    host->set_jni(jni);
    note_thread(jni, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *tool, JNIEnv *jni, jthread thread) { host->set_jni(NULL); }
static void JNICALL on_collection_start(jvmtiEnv *tool) { STORE(agent.is_collecting, true); }
static void JNICALL on_collection_finish(jvmtiEnv *tool) { STORE(agent.is_collecting, false); }
static void JNICALL on_death(jvmtiEnv *tool, JNIEnv *jni) { describe_new_methods(jni); }

/* HotSpot walks stacks for a signal handler only while somebody listens to this. */
static void JNICALL on_class_load(jvmtiEnv *tool, JNIEnv *jni, jthread thread, jclass type) {}

/* A walk cannot make ids for methods, so they are made now, by asking for them. */
static void JNICALL on_class_prepare(jvmtiEnv *tool, JNIEnv *jni, jthread thread, jclass type) {
    jint count;
    jmethodID *methods;
    if ((*jvmti)->GetClassMethods(jvmti, type, &count, &methods) != JVMTI_ERROR_NONE) return;
    release(methods);
    if (is_progress_library(type)) bind_progress_library(jni, type);
}

/* While somebody listens to this, the compilers record lines and inlined calls between safepoints too. */
static void JNICALL on_compiled(jvmtiEnv *tool, jmethodID method, jint length, const void *start, jint map_length,
                                const jvmtiAddrLocationMap *map, const void *details) {
    note_generated_code(start, length);
    ADD(jvm_memory(host->shared)->compilations, 1);
}

static void JNICALL on_generated(jvmtiEnv *tool, const char *name, const void *start, jint length) {
    note_generated_code(start, length);
}

static bool listen_to(jvmtiEvent event) {
    return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL) == JVMTI_ERROR_NONE;
}

static bool listen(void) {
    static const jvmtiCapabilities NEEDED = {.can_get_source_file_name = 1,
                                             .can_get_line_numbers = 1,
                                             .can_generate_compiled_method_load_events = 1,
                                             .can_generate_garbage_collection_events = 1};
    static const jvmtiEventCallbacks CALLBACKS = {.VMDeath = on_death,
                                                  .ThreadStart = on_thread_start,
                                                  .ThreadEnd = on_thread_end,
                                                  .ClassFileLoadHook = add_places,
                                                  .ClassLoad = on_class_load,
                                                  .ClassPrepare = on_class_prepare,
                                                  .CompiledMethodLoad = on_compiled,
                                                  .DynamicCodeGenerated = on_generated,
                                                  .GarbageCollectionStart = on_collection_start,
                                                  .GarbageCollectionFinish = on_collection_finish};
    return (*jvmti)->AddCapabilities(jvmti, &NEEDED) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventCallbacks(jvmti, &CALLBACKS, sizeof CALLBACKS) == JVMTI_ERROR_NONE &&
           listen_to(JVMTI_EVENT_VM_DEATH) && listen_to(JVMTI_EVENT_THREAD_START) &&
           listen_to(JVMTI_EVENT_THREAD_END) && listen_to(JVMTI_EVENT_CLASS_LOAD) &&
           listen_to(JVMTI_EVENT_CLASS_PREPARE) && listen_to(JVMTI_EVENT_COMPILED_METHOD_LOAD) &&
           listen_to(JVMTI_EVENT_DYNAMIC_CODE_GENERATED) && listen_to(JVMTI_EVENT_GARBAGE_COLLECTION_START) &&
           listen_to(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
}

static void catch_up(JNIEnv *jni) {
    jint count;
    jclass *classes;
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) != JVMTI_ERROR_NONE) return;
    (*jni)->EnsureLocalCapacity(jni, count + LOCAL_REFERENCES);
    for (jint i = 0; i < count; i++) on_class_prepare(jvmti, jni, NULL, classes[i]);
    release(classes);
}

static void *jni_of_thread(void) {
    void *jni = NULL;
    (*java_vm)->GetEnv(java_vm, &jni, JNI_VERSION_1_8);
    return jni;
}

/* What was compiled before we listened knows its lines only at safepoints. HotSpot compiles everything anew after the
 * first class that it is asked to transform, even if that stays the same. */
static void recompile(JNIEnv *jni) {
    jclass any = (*jni)->FindClass(jni, "java/lang/Void");
    if (any) (*jvmti)->RetransformClasses(jvmti, 1, &any);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

static bool join_jvm(JNIEnv *jni, bool is_late) {
    if ((*java_vm)->GetEnv(java_vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return false;
    /* JVMTI wants this asked for before the hook is first enabled. Without it, only later classes get their places. */
    if (is_late || LOAD(host->shared->places.count))
        (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_retransform_classes = 1});
    if (!listen()) return false;
    catch_up(jni);
    if (is_late) recompile(jni);
    return true;
}

static bool serve_connection(JNIEnv *jni, const struct java_start *start) {
    static bool has_joined;
    uint32_t connection = host->connection();
    forget_methods();
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) return false;
    has_joined = has_joined || join_jvm(jni, !start->jni);
    if (has_joined) describe_jvm(jni);
    if (has_joined && !start->jni) reconnect_progress_library(jni);
    if (has_joined && prepare_places(jni, start->class_path) && listen_to(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK))
        add_places_to_loaded_classes(jni);
    bool has_started = has_joined && start_describing(jni, connection);
    (*jni)->PopLocalFrame(jni, NULL);
    return has_started;
}

EXPORT start_java_agent rocprofsys_causal_start_java_agent;

const struct java_agent *rocprofsys_causal_start_java_agent(const struct java_host *given,
                                                            const struct java_start *start) {
    JNIEnv *jni = start->jni;
    host = given;
    java_vm = start->vm;
    agent.jni_of_thread = jni_of_thread;
    agent.stop = wake_describer;
    prepare_walks(start->walker, &agent);
    JavaVMAttachArgs guest = {.version = JNI_VERSION_1_8, .name = "rocprof-sys-causal"};
    if (!jni && (*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&jni, &guest) != JNI_OK) return NULL;
    bool has_started = serve_connection(jni, start);
    if (start->jni)
        host->set_jni(jni);
    else
        (*java_vm)->DetachCurrentThread(java_vm);
    return has_started ? &agent : NULL;
}
