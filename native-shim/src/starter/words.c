/* The messages between the starter and the driver, and between the starters of one job. */
#include "starter.h"

#include <stdlib.h>
#include <string.h>

void send_words(const struct driver *driver, char *const *words) {
    size_t count = 0;
    while (words[count]) count++;
    fprintf(driver->to, "%zu%c", count, '\0');
    for (size_t i = 0; i < count; i++) fwrite(words[i], 1, strlen(words[i]) + 1, driver->to);
    fflush(driver->to);
}

static char *receive_word(const struct driver *driver) {
    char *word = NULL;
    size_t room = 0;
    if (getdelim(&word, &room, '\0', driver->from) > 0) return word;
    free(word);
    return NULL;
}

char **receive_words(const struct driver *driver) {
    char *first = receive_word(driver);
    if (!first) return NULL;
    size_t count = strtoul(first, NULL, 10);
    free(first);
    char **words = calloc(count + 1, sizeof *words);
    for (size_t i = 0; words && i < count; i++) {
        words[i] = receive_word(driver);
        if (words[i]) continue;
        free_words(words);
        return NULL;
    }
    return words;
}

void free_words(char **words) {
    for (char **word = words; *word; word++) free(*word);
    free(words);
}
