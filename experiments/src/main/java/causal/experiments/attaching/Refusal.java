package causal.experiments.attaching;

import causal.core.UserError;

/** Why a process cannot be attached to. It is left as it was. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private static final String ENDED = "it has ended";

    private final String problem;
    final String remedy;

    Refusal(String problem, String remedy) {
        super(problem);
        this.problem = problem;
        this.remedy = remedy;
    }

    static Refusal ofAnotherKind() {
        return new Refusal(
                "it is not a dynamically linked 64-bit program that uses glibc", "Link it dynamically against glibc.");
    }

    static Refusal ended() {
        return new Refusal(ENDED, "Look its id up again with ps or pgrep.");
    }

    boolean hasEnded() {
        return problem.equals(ENDED);
    }

    String about(int pid) {
        return "cannot attach to process " + pid + ": " + problem + ".";
    }

    UserError asError(int pid) {
        return new UserError(about(pid), remedy);
    }
}
