/* The types of user.h. */
#ifndef ROCPROFSYS_TYPES_H
#define ROCPROFSYS_TYPES_H

#include "annotation.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int (*rocprofsys_trace_func_t)(void);
typedef int (*rocprofsys_region_func_t)(const char *label);
typedef int (*rocprofsys_annotated_region_func_t)(const char *label, rocprofsys_annotation_t *annotations,
                                                  size_t count);

/* Where the functions of user.h forward to. A callback returns 0 on success. */
typedef struct rocprofsys_user_callbacks {
    rocprofsys_trace_func_t start_trace;
    rocprofsys_trace_func_t stop_trace;
    rocprofsys_trace_func_t start_thread_trace;
    rocprofsys_trace_func_t stop_thread_trace;
    rocprofsys_region_func_t push_region;
    rocprofsys_region_func_t pop_region;
    rocprofsys_region_func_t progress;
    rocprofsys_annotated_region_func_t push_annotated_region;
    rocprofsys_annotated_region_func_t pop_annotated_region;
    rocprofsys_annotated_region_func_t annotated_progress;
} rocprofsys_user_callbacks_t;

#define ROCPROFSYS_USER_CALLBACKS_INIT                                                                                 \
    { NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL }

typedef enum ROCPROFSYS_USER_CONFIGURE_MODE {
    ROCPROFSYS_USER_UNION_CONFIG = 0,     /* take the entries that are not null */
    ROCPROFSYS_USER_REPLACE_CONFIG = 1,   /* take every entry */
    ROCPROFSYS_USER_INTERSECT_CONFIG = 2, /* clear the entries that differ */
    ROCPROFSYS_USER_CONFIGURE_MODE_LAST = 3
} rocprofsys_user_configure_mode_t;

typedef enum ROCPROFSYS_USER_ERROR {
    ROCPROFSYS_USER_SUCCESS = 0,
    ROCPROFSYS_USER_ERROR_NO_BINDING = 1,       /* no profiler is attached */
    ROCPROFSYS_USER_ERROR_BAD_VALUE = 2,        /* a null argument */
    ROCPROFSYS_USER_ERROR_INVALID_CATEGORY = 3, /* an unknown configure mode */
    ROCPROFSYS_USER_ERROR_INTERNAL = 4,         /* a callback failed */
    ROCPROFSYS_USER_ERROR_LAST = 5
} rocprofsys_user_error_t;

#ifdef __cplusplus
}
#endif

#endif
