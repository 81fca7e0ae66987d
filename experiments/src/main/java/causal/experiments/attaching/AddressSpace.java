package causal.experiments.attaching;

import causal.experiments.system.Mapping;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a process had mapped at one moment, and the parts of its glibc that attaching needs. */
record AddressSpace(ProcessMemory memory, List<Mapping> mappings) {
    static final Pattern GLIBC =
            Pattern.compile(".*/(libc|libdl|libpthread|ld|ld-linux-x86-64)(-[\\d.]+)?\\.so[\\d.]*( \\(deleted\\))?");
    private static final Pattern LOADER = Pattern.compile(".*/ld-[^/]*");
    private static final int PAGE_BYTES = 4096;

    static AddressSpace of(int pid, ProcessMemory memory) {
        return new AddressSpace(memory, Mapping.all(pid));
    }

    Optional<Mapping> at(long address) {
        return mappings.stream().filter(mapping -> mapping.holds(address)).findFirst();
    }

    static boolean isLoader(Mapping mapping) {
        return GLIBC.matcher(mapping.path()).matches()
                && LOADER.matcher(mapping.path()).matches();
    }

    boolean has(String partOfPath) {
        return mappings.stream().anyMatch(mapping -> mapping.path().contains(partOfPath));
    }

    /** The module that this mapping is a part of. */
    Optional<LoadedLibrary> moduleOf(Mapping part) {
        return mappings.stream()
                .filter(each -> each.offset() == 0
                        && each.start() <= part.start()
                        && each.path().equals(part.path()))
                .reduce((earlier, later) -> later)
                .flatMap(first -> LoadedLibrary.at(memory, first.start()));
    }

    Stream<LoadedLibrary> modules(Pattern path) {
        return mappings.stream()
                .filter(mapping ->
                        mapping.isCode() && path.matcher(mapping.path()).matches())
                .flatMap(mapping -> moduleOf(mapping).stream());
    }

    OptionalLong inGlibc(String name) {
        return modules(GLIBC)
                .flatMapToLong(library -> library.find(name).stream())
                .findFirst();
    }

    /** Some bytes at the end of a page of code that no module uses. */
    OptionalLong spareCode(int bytes) {
        return Stream.concat(modules(GLIBC), modules(Pattern.compile("/.*")))
                .mapToLong(LoadedLibrary::endOfCode)
                .filter(end -> Math.floorMod(-end, PAGE_BYTES) >= bytes)
                .findFirst();
    }
}
