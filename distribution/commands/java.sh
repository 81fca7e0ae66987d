# shellcheck shell=sh
# Shared by the commands that are Java programs. They set $prefix, the folder of the installation.

# Prints the major version of a java command, or 0 if it is not one. -fullversion starts no JVM.
java_version() {
    version=$("$1" -fullversion 2>&1 </dev/null)
    version=${version#*\"}
    version=${version#1.}
    version=${version%%[!0-9]*}
    echo "${version:-0}"
}

# Sets $java to the first runtime that is new enough, or exits.
find_java() {
    problem="no Java runtime was found in JAVA_HOME, on PATH or in /usr/bin"
    for java in "${JAVA_HOME:+$JAVA_HOME/bin/java}" "$(command -v java)" /usr/bin/java; do
        [ -x "$java" ] || continue
        major=$(java_version "$java")
        [ "$major" -ge 17 ] && return
        [ "$major" -gt 0 ] && problem="$java is Java $major, which is too old"
    done
    printf '%s: %s.\n  %s\n' "${0##*/}" "$problem" \
        "Install Java 17 or newer (Debian: apt install default-jre-headless), or set JAVA_HOME to one." >&2
    exit 1
}

# run_java CLASS ARGUMENT...
run_java() {
    # These are meant for the user's own programs, and the JVM announces each of them.
    unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS _JAVA_LAUNCHER_DEBUG
    find_java
    terminal=false
    [ -t 1 ] && terminal=true
    # The JVM takes the encoding of arguments and file names from the locale.
    export LC_ALL=C.UTF-8
    # This and the two sizes below keep it within a batch system's limit on address space.
    export MALLOC_ARENA_MAX=2
    # A million experiments fit this heap, and each growth would cost a full collection. Unused pages take no memory.
    exec "$java" -XX:+UseSerialGC -Xms360m -Xmn24m -XX:MinHeapFreeRatio=10 -XX:-UsePerfData \
        -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=64m \
        -Xlog:disable "-Dcausal.terminal=$terminal" "-XX:SharedArchiveFile=${prefix:?}/lib/rocprof-sys-causal/driver.jsa" \
        -cp "$prefix/lib/rocprof-sys-causal/experiments.jar" "$@"
}
