/* Finishes requests on another thread and in another process, and passes tokens that must be ignored. */
#include <pthread.h>
#include <rocprofiler-systems/causal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void *finish(void *token) {
    rocprofsys_causal_finish("thread", *(uint64_t *)token);
    return NULL;
}

int main(void) {
    uint64_t token = rocprofsys_causal_start("thread");
    pthread_t thread;
    pthread_create(&thread, NULL, finish, &token);
    pthread_join(thread, NULL);

    token = rocprofsys_causal_start("process");
    if (fork() == 0) {
        rocprofsys_causal_finish("process", token);
        return 0;
    }
    wait(NULL);

    token = rocprofsys_causal_start("dropped");
    rocprofsys_causal_finish("dropped", 0);
    rocprofsys_causal_finish("dropped", 1);
    rocprofsys_causal_finish("dropped", INT64_MAX);
    rocprofsys_causal_finish("dropped", UINT64_MAX);
    rocprofsys_causal_finish(NULL, token);
    rocprofsys_causal_finish("dropped", rocprofsys_causal_start(NULL));
    puts(token ? "token" : "none");
}
