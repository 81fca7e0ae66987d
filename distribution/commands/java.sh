# shellcheck shell=sh
# Shared by the commands that are Java programs. They set $prefix, the folder of the installation.

# fail PROBLEM REMEDY
fail() {
    printf '%s: %s.\n  %s\n' "${0##*/}" "$1" "$2" >&2
    exit 1
}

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
    for java in "${prefix:?}/lib/rocprof-sys-causal/runtime/bin/java" \
        "${JAVA_HOME:+$JAVA_HOME/bin/java}" "$(command -v java)" /usr/bin/java; do
        [ -x "$java" ] || continue
        major=$(java_version "$java")
        [ "$major" -ge 17 ] && return
        problem="$java does not run"
        [ "$major" -gt 0 ] && problem="$java is Java $major, which is too old"
    done
    fail "$problem" "Install Java 17 or newer (Debian: apt install default-jre-headless), or set JAVA_HOME to one."
}

# require LIMIT LEAST WHAT FLAG
require() {
    [ "$1" -ge "$2" ] || fail "the limit on $3 (ulimit -$4 $1) is too low for Java" "Raise it to $2 or more."
}

# Sets $heap to options that fit this process's limits, or exits: a JVM that meets one dies without naming it.
fit_limits() {
    # A million experiments fit this heap, and each growth costs a full collection. Unused pages take no memory.
    heap=-Xms360m
    # Measured with Java 17 and 25: what the JVM maps besides its heap, and the least heap that it runs with.
    besides_mb=500 least_mb=48
    # Shells disagree on the flags of ulimit.
    while read -r _ first second third _; do
        case "$first $second $third" in
        "processes "[0-9]*) require "$second" 20 "processes and threads" u ;;
        "open files "[0-9]*) require "$third" 32 "open files" n ;;
        "data size "[0-9]*)
            require $((third / 1024)) $((192 * 1024)) data d
            heap=-Xms${least_mb}m
            ;;
        "address space "[0-9]*)
            require $((third / 1024)) $(((besides_mb + least_mb) * 1024)) "address space" v
            room=$((third / 1048576 - besides_mb))
            [ "$room" -lt 1536 ] && heap="-Xms${least_mb}m -Xmx$((least_mb + (room - least_mb) * 3 / 4))m"
            ;;
        esac
    done </proc/self/limits
}

# run_java CLASS ARGUMENT...
run_java() {
    # These are meant for the user's own programs, and the JVM announces each of them.
    unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS _JAVA_LAUNCHER_DEBUG
    fit_limits
    find_java
    terminal=false
    [ -t 1 ] && terminal=true
    # The JVM takes the encoding of arguments and file names from the locale.
    export LC_ALL=C.UTF-8
    # This and the two sizes below keep it within a batch system's limit on address space.
    export MALLOC_ARENA_MAX=2
    # shellcheck disable=SC2086 # $heap may be two options
    exec "$java" -XX:+UseSerialGC $heap -Xmn24m -XX:MinHeapFreeRatio=25 -XX:-UsePerfData \
        -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=64m \
        -Xlog:disable "-Dcausal.terminal=$terminal" "-XX:SharedArchiveFile=${prefix:?}/lib/rocprof-sys-causal/driver.jsa" \
        -cp "$prefix/lib/rocprof-sys-causal/experiments.jar" "$@"
}
