/* Programs on HotSpot. The shim notices the call that creates the JVM and then loads an agent, so the JVM's options and
 * environment stay as the user gave them. */
#pragma once
#include "java_agent.h"
#include "thread.h"

/* NULL unless this process has a JVM. */
extern const struct java_agent *_Atomic java_agent;

/* Async-signal-safe. Adds the Java frames to a walk that has reached generated code at `frame`, or with NULL has not.
 */
void finish_java_walk(struct walk *walk, const struct registers *frame, bool interrupted, enum walk_extent extent);

/* Whether a timeout of the current call is the JVM polling, which is a wait for other threads. */
bool is_jvms_own_wait(const struct thread *thread);
