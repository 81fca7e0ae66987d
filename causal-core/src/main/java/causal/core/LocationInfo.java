package causal.core;

import java.util.Set;

/**
 * Where a location lies. Text that is unknown is empty, and an unknown line is 0.
 *
 * @param line for a function, the line that declares it
 * @param function for a line, the demangled name of the function around it
 * @param module the path of the executable or library
 * @param sourceText the line as it read when the program was profiled
 * @param sourceChecksum of the whole {@link SourceFile} then
 * @param members of a context
 */
public record LocationInfo(
        Location location,
        String file,
        int line,
        String function,
        String module,
        String sourceText,
        String sourceChecksum,
        Set<Location> members) {
    public static LocationInfo ofContext(Location context, Set<Location> members) {
        return new LocationInfo(context, "", 0, "", "", "", "", members);
    }

    public LocationInfo(Location location, String file, int line, String function, String module, String sourceText) {
        this(location, file, line, function, module, sourceText, "", Set.of());
    }

    public LocationInfo withSource(String text, String checksum) {
        return new LocationInfo(location, file, line, function, module, text, checksum, members);
    }
}
