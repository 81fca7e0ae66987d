package causal.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which module may use which. */
class ModulesTest {
    private static final Map<String, JavaClasses> IMPORTED = new HashMap<>();

    @ParameterizedTest(name = "{0} may use: {1}")
    @CsvSource({
        "causal-core, ''",
        "progress-points, ''",
        "native-shim, ''",
        "analysis, causal-core",
        "experiments, analysis causal-core native-shim"
    })
    void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
        List<String> forbidden =
                List.of("causal-core", "progress-points", "native-shim", "analysis", "experiments").stream()
                        .filter(other -> !other.equals(module)
                                && !List.of(allowed.split(" ")).contains(other))
                        .toList();
        for (String other : forbidden) {
            JavaClasses theirs = classesOf(other);
            noClasses()
                    .should()
                    .dependOnClassesThat(DescribedPredicate.describe(
                            "are in " + other, (JavaClass used) -> theirs.contain(used.getName())))
                    .check(classesOf(module));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"causal-core", "analysis", "experiments"})
    void noPackagesFormACircle(String module) {
        slices().matching("causal.(**)").should().beFreeOfCycles().check(classesOf(module));
    }

    /** Lowest first. A package's subpackages lie on its level. */
    @ParameterizedTest
    @CsvSource({
        "analysis, estimation verdicts views formats commands",
        "experiments, system protocol code cli launch unedited sampling scheduling recording measuring hosts joining attaching running"
    })
    void aPackageUsesOnlyThoseBelowIt(String module, String order) {
        List<String> packages = Stream.of(order.split(" "))
                .map(name -> "causal." + module + "." + name + "..")
                .toList();
        for (int level = 1; level < packages.size(); level++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages.subList(0, level).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(packages.get(level))
                    .check(classesOf(module));
        }
    }

    @Test
    void theJavaBindingNeedsOnlyTheJdk() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("causal.progress", "java..")
                .check(classesOf("progress-points"));
    }

    private static JavaClasses classesOf(String module) {
        return IMPORTED.computeIfAbsent(module, name -> {
            Path compiled = Product.ROOT.resolve(name).resolve("target/classes");
            // Names are enough here, and reading the JDK's and the libraries' classes takes seconds.
            return ArchConfiguration.withThreadLocalScope(configuration -> {
                configuration.setResolveMissingDependenciesFromClassPath(false);
                return new ClassFileImporter().importPath(compiled);
            });
        });
    }
}
