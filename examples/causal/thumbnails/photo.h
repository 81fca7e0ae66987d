/* The service's input, made up on the spot so that the example needs no data file. */
#ifndef PHOTO_H
#define PHOTO_H

enum { PHOTO_WIDTH = 800, PHOTO_HEIGHT = 600, RGB = 3 };

/* An image file in memory. It has room for more than a photo's raw pixels. */
struct bytes {
    int size;
    unsigned char data[2 * PHOTO_WIDTH * PHOTO_HEIGHT * RGB];
};

/* A writer for stb, whose context is a struct bytes. */
void append_bytes(void *file, void *data, int size);

/* Writes a JPEG with what photos have: gradients, edges and grain. */
void make_photo(struct bytes *file);

#endif
