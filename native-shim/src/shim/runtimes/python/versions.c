/* The offsets come from each version's headers. PythonVersionsTest runs every row that conda-forge can give it. */
#include "runtimes/python/versions.h"

#include "platform/connection.h"

/* clang-format off */
static const struct python_version VERSIONS[] = {
    /*          thread    entry    frame                            code                           string */
    { 9, false, {24,  0}, {0,  0}, {24, 32, 104,  0,  0,  0, 48, 56}, {40, 112, 104, 120,   0,   0}, {48, 72, 2}},
    {10, false, {24, 48}, {0,  8}, {24, 32,  96,  0,  0,  0, 48, 56}, {40, 112, 104, 120,   0,   0}, {48, 72, 2}},
    {11, false, { 0, 56}, {8, 16}, {48, 32,  56, 68,  0,  0,  8, 24}, {72, 128, 112, 136, 184,   0}, {48, 72, 2}},
    {12, false, { 0, 56}, {0,  8}, { 8,  0,  56,  0, 70,  0,  0,  0}, {68, 128, 112, 136, 192,   0}, {40, 56, 2}},
    {13, false, {72,  0}, {0,  0}, { 8,  0,  56,  0, 70,  0,  0,  0}, {68, 128, 112, 136, 200,   0}, {40, 56, 2}},
    {13, true,  {72,  0}, {0,  0}, { 8,  0,  56,  0, 70,  0,  0,  0}, {84, 144, 128, 152, 216,   0}, {56, 72, 2}},
    {14, false, {72,  0}, {0,  0}, { 8,  0,  56,  0, 74,  0,  0,  0}, {68, 128, 112, 136, 208,   0}, {40, 56, 2}},
    {14, true,  {72,  0}, {0,  0}, { 8,  0,  56,  0, 78, 72,  0,  0}, {84, 144, 128, 152, 232, 224}, {56, 72, 8}},
    {15, false, {72,  0}, {0,  0}, { 8,  0,  56,  0, 74,  0,  0,  0}, {68, 128, 112, 136, 208,   0}, {40, 56, 2}},
    {15, true,  {72,  0}, {0,  0}, { 8,  0,  56,  0, 78, 72,  0,  0}, {84, 144, 128, 152, 232, 224}, {56, 72, 8}},
};
/* clang-format on */

const struct python_version *python_version(const char *text, bool is_free_threaded) {
    uint64_t minor, patch;
    if (!starts_with(text, "3.")) return NULL;
    const char *rest = parse_number(text + 2, 10, &minor);
    if (*rest == '.') rest = parse_number(rest + 1, 10, &patch);
    if (*rest == 'a' || *rest == 'b') return NULL;
    for (size_t i = 0; i < COUNT_OF(VERSIONS); i++)
        if (VERSIONS[i].minor == minor && VERSIONS[i].is_free_threaded == is_free_threaded) return &VERSIONS[i];
    return NULL;
}
