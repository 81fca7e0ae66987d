/* Works until a file named "stop" appears. Unless built ALONE, it also uses what shares the sample signal in glibc:
 * cancellation, and timers that start threads. */
#include <coz.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#ifdef ALONE
static void use_threads(void) {}
#else
static sem_t fired;

static void note_timer(union sigval value) { sem_post(value.sival_ptr); }

static void *rest(void *result) { return pause(), result; }

static void use_threads(void) {
    pthread_t other;
    pthread_create(&other, NULL, rest, NULL);
    timer_t timer;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD, .sigev_notify_function = note_timer, .sigev_value.sival_ptr = &fired};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 100000}, NULL);
    sem_wait(&fired);
    timer_delete(timer);
    pthread_cancel(other);
    pthread_join(other, NULL);
}
#endif

int main(void) {
    while (access("stop", F_OK) != 0) {
        pthread_mutex_lock(&lock);
        for (volatile int i = 0; i < 300000; i++) {
        }
        pthread_mutex_unlock(&lock);
        use_threads();
        COZ_PROGRESS;
    }
    puts(gnu_get_libc_version());
}
