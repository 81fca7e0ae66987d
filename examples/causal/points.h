/* One set of names for the progress points of each variant: ours, Coz's, or none. */
#ifndef POINTS_H
#define POINTS_H

#if defined(USE_ROCPROFSYS)
#include <rocprofiler-systems/causal.h>
#define PROGRESS(name) ROCPROFSYS_CAUSAL_PROGRESS_NAMED(name)
#define BEGIN(name) ROCPROFSYS_CAUSAL_BEGIN(name)
#define END(name) ROCPROFSYS_CAUSAL_END(name)
#elif defined(USE_COZ)
#include <coz.h>
#define PROGRESS(name) COZ_PROGRESS_NAMED(name)
#define BEGIN(name) COZ_BEGIN(name)
#define END(name) COZ_END(name)
#else
#define PROGRESS(name)
#define BEGIN(name)
#define END(name)
#endif

#endif
