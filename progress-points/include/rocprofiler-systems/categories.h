/* For programs that take the annotation types from this header. A causal profile has no trace categories. */
#ifndef ROCPROFSYS_CATEGORIES_H
#define ROCPROFSYS_CATEGORIES_H

#include "annotation.h"

#endif
