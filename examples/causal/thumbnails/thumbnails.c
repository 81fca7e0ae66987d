/*
 * A thumbnail service on the stb image libraries. One thread decodes JPEG photos and shrinks them; the other writes
 * PNGs. See docs/tutorial.md.
 */
#include "../example.h"
#include "photo.h"

#include <rocprofiler-systems/causal.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

enum { WIDTH = 384, HEIGHT = 288, SLOTS = 2 };

static struct bytes photo;
static long photos;

/* One thread fills a slot while the other empties the one before it. */
static unsigned char slots[SLOTS][WIDTH * HEIGHT * RGB];
static sem_t free_slots;
static sem_t full_slots;

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static unsigned char *decode(const struct bytes *file) {
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file->data, file->size, &width, &height, &channels, RGB);
    if (!pixels) abort();
    return pixels;
}

static void *shrink_photos(void *unused) {
    for (long i = 0; i < photos; i++) {
        sem_wait(&free_slots);
        unsigned char *pixels = decode(&photo);
        stbir_resize_uint8(pixels, PHOTO_WIDTH, PHOTO_HEIGHT, 0, slots[i % SLOTS], WIDTH, HEIGHT, 0, RGB);
        stbi_image_free(pixels);
        sem_post(&full_slots);
    }
    return unused;
}

int main(int argc, char **argv) {
    static struct bytes png;
    photos = argument(argc, argv, 1, 500, "[PHOTOS]");
    if (photos == 0) return 0;
    make_photo(&photo);
    sem_init(&free_slots, 0, SLOTS);
    sem_init(&full_slots, 0, 0);
    pthread_t shrinker;
    pthread_create(&shrinker, NULL, shrink_photos, NULL);

    double start_ms = now_ms();
    double writing_ms = 0;
    for (long i = 0; i < photos; i++) {
        sem_wait(&full_slots);
        png.size = 0;
        writing_ms -= now_ms();
        stbi_write_png_to_func(append_bytes, &png, WIDTH, HEIGHT, RGB, slots[i % SLOTS], 0);
        writing_ms += now_ms();
        sem_post(&free_slots);
        ROCPROFSYS_CAUSAL_PROGRESS_NAMED("thumbnail");
    }
    double total_ms = now_ms() - start_ms;
    pthread_join(shrinker, NULL);

    unsigned char *written = decode(&png);
    int lossless = memcmp(written, slots[(photos - 1) % SLOTS], sizeof slots[0]) == 0;
    stbi_image_free(written);
    printf("%.3f ms a thumbnail, %.3f ms of it writing a PNG of %d bytes, which is %s\n", total_ms / (double)photos,
           writing_ms / (double)photos, png.size, lossless ? "lossless" : "WRONG");
    return !lossless;
}
