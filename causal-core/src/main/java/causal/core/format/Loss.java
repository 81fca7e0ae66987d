package causal.core.format;

/** The records of a run that never reached its journal. */
public record Loss(long experiments, long otherRecords) {
    public static final Loss NONE = new Loss(0, 0);

    static final Loss EXPERIMENT = new Loss(1, 0);
    static final Loss OTHER_RECORD = new Loss(0, 1);

    public Loss plus(Loss more) {
        return new Loss(experiments + more.experiments, otherRecords + more.otherRecords);
    }

    /** As in "12 experiments and 1 other record". */
    public String inWords() {
        return "%s experiment%s and %s other record%s"
                .formatted(experiments, experiments == 1 ? "" : "s", otherRecords, otherRecords == 1 ? "" : "s");
    }
}
