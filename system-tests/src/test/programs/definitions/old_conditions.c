/* Built as programs were before glibc 2.3.2, whose condition variables have another layout. */
#include <pthread.h>
#include <stdio.h>

__asm__(".symver pthread_cond_init, pthread_cond_init@GLIBC_2.2.5");
__asm__(".symver pthread_cond_wait, pthread_cond_wait@GLIBC_2.2.5");
__asm__(".symver pthread_cond_signal, pthread_cond_signal@GLIBC_2.2.5");
__asm__(".symver pthread_cond_destroy, pthread_cond_destroy@GLIBC_2.2.5");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static int (*volatile wake)(pthread_cond_t *) = pthread_cond_signal;
static int turns;

static void *take_turns(void *parity) {
    pthread_mutex_lock(&lock);
    for (int round = 0; round < 100; round++) {
        while (turns % 2 != (long)parity) pthread_cond_wait(&changed, &lock);
        turns++;
        wake(&changed);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(void) {
    pthread_t other;
    pthread_cond_init(&changed, NULL);
    pthread_create(&other, NULL, take_turns, (void *)1);
    take_turns(NULL);
    pthread_join(other, NULL);
    printf("%d %d\n", turns, pthread_cond_destroy(&changed));
}
