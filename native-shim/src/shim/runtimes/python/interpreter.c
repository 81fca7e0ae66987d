/* Holds what python.c has found, below the files that read it. */
#include "runtimes/python/interpreter.h"

struct interpreter interpreter;
