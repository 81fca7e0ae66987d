/* stb's image writer. TUNED is the whole optimisation: zlib compresses, in place of the writer's own deflate. */
#ifdef TUNED
#include <stdlib.h>
#include <zlib.h>

static unsigned char *compress_quickly(unsigned char *data, int size, int *compressed_size, int quality) {
    (void)quality;
    uLongf room = compressBound((uLong)size);
    unsigned char *compressed = malloc(room);
    if (!compressed || compress2(compressed, &room, data, (uLong)size, Z_BEST_SPEED) != Z_OK) abort();
    *compressed_size = (int)room;
    return compressed;
}

#define STBIW_ZLIB_COMPRESS compress_quickly
#endif

#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>
