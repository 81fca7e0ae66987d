/*
 * A game loop whose hottest line is worth nothing. Mixing audio takes longer than any other line, but it runs beside
 * the three steps of the picture, and the frame waits for those. Halving them gains 27, 15 and 8 %.
 */
#include "example.h"
#include "points.h"

#include <pthread.h>

static pthread_barrier_t frame_done;
static long frames;

static void *mix_audio(void *unused) {
    for (long frame = 0; frame < frames; frame++) {
        WORK(2800); /* mix the audio */
        pthread_barrier_wait(&frame_done);
    }
    return unused;
}

int main(int argc, char **argv) {
    frames = argument(argc, argv, 1, 3000, "[FRAMES]");
    pthread_barrier_init(&frame_done, NULL, 2);
    pthread_t audio;
    pthread_create(&audio, NULL, mix_audio, NULL);
    for (long frame = 0; frame < frames; frame++) {
        WORK(640);  /* move the players */
        WORK(2160); /* draw the scene */
        WORK(1200); /* blur the shadows */
        pthread_barrier_wait(&frame_done);
        PROGRESS("frame");
    }
    pthread_join(audio, NULL);
    printf("%ld frames\n", frames);
}
