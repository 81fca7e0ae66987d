# Packs the stage with a trimmed Java runtime, for machines that have none. "mvn -Pwith-java package" runs it:
#   cmake -DSTAGE=... -DPRODUCT_VERSION=... -DJDK=... -DDESTINATION=... -P with-java.cmake
cmake_minimum_required(VERSION 3.16)
include("${CMAKE_CURRENT_LIST_DIR}/quietly.cmake")
cmake_host_system_information(RESULT machine QUERY OS_PLATFORM)
set(work "${DESTINATION}/with-java")
set(tree rocprof-sys-causal-${PRODUCT_VERSION})
file(REMOVE_RECURSE "${work}")
file(COPY "${STAGE}/" DESTINATION "${work}/${tree}" PATTERN *.jsa EXCLUDE PATTERN __pycache__ EXCLUDE)

# The runtime keeps its licences in legal/. It starts sooner with a class-data archive.
set(runtime "${work}/${tree}/lib/rocprof-sys-causal/runtime")
quietly("${JDK}/bin/jlink" --add-modules java.base,java.logging,java.xml,jdk.unsupported --strip-java-debug-attributes
        --no-header-files --no-man-pages --output "${runtime}")
quietly("${runtime}/bin/java" -Xshare:dump)
quietly("${CMAKE_COMMAND}" -E tar czf "${DESTINATION}/${tree}-linux-${machine}-with-java.tgz" ${tree}
        WORKING_DIRECTORY "${work}")
file(REMOVE_RECURSE "${work}")
