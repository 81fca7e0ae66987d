#include "photo.h"

#include <math.h>
#include <stb/stb_image_write.h>
#include <stdlib.h>
#include <string.h>

enum { JPEG_QUALITY = 95, GRAIN = 24 };

void append_bytes(void *file, void *data, int size) {
    struct bytes *bytes = file;
    if ((size_t)bytes->size + (size_t)size > sizeof bytes->data) abort();
    memcpy(bytes->data + bytes->size, data, (size_t)size);
    bytes->size += size;
}

void make_photo(struct bytes *file) {
    static unsigned char pixels[PHOTO_HEIGHT][PHOTO_WIDTH][RGB];
    unsigned seed = 1;
    for (int y = 0; y < PHOTO_HEIGHT; y++) {
        for (int x = 0; x < PHOTO_WIDTH; x++) {
            int in_shadow = y > PHOTO_HEIGHT / 2.0 + 60 * sin(x / 50.0);
            int grain = rand_r(&seed) % GRAIN;
            for (int colour = 0; colour < RGB; colour++) {
                double light = 140 + 50 * sin(x / (90.0 + 20 * colour)) + 30 * cos(y / (40.0 + 30 * colour));
                pixels[y][x][colour] = (unsigned char)((in_shadow ? light / 2 : light) + grain);
            }
        }
    }
    stbi_write_jpg_to_func(append_bytes, file, PHOTO_WIDTH, PHOTO_HEIGHT, RGB, pixels, JPEG_QUALITY);
}
