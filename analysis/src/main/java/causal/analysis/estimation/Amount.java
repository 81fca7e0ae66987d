package causal.analysis.estimation;

/** A cost and what it bought: virtual time and visits, or latency summed over requests and their number. */
record Amount(double nanos, double count) {
    static final Amount NONE = new Amount(0, 0);

    Amount plus(Amount other) {
        return new Amount(nanos + other.nanos, count + other.count);
    }

    double nanosEach() {
        return nanos / count;
    }
}
