package causal.experiments.running;

import causal.core.Experiment;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Tally;
import causal.experiments.region.JobTable;
import causal.experiments.scheduling.Trial;
import causal.shim.Layout;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;

/** The driver of a host without rank 0: it puts the leader's plans into force, and sends its samples there. */
final class FollowingHost {
    private static final long NAP_NANOS = 2_000_000;
    private static final long REPORT_NANOS = 40_000_000;
    /** Beyond so many hosts each reports more rarely, since one rank receives it all. */
    private static final int FEW_HOSTS = 8;
    /** While the letters are not being collected, samples past this many items are dropped. */
    private static final int LONGEST_BACKLOG = 5000;

    private final Observer observer;
    private final JobTable table;
    private final Queue<byte[]> backlog = new ArrayDeque<>();
    private Letters.Plan plan = new Letters.Plan(0, null, 0, 0, 0);
    private long planStartNanos = System.nanoTime();
    private boolean inForce;
    private boolean owesLetter;
    private long nextReportNanos = planStartNanos;
    private int described;

    FollowingHost(Observer observer, JobTable table) {
        this.observer = observer;
        this.table = table;
    }

    void step() {
        for (var letter = table.collect(); letter.isPresent(); letter = table.collect()) {
            for (Letters.Item item : Letters.decode(letter.get())) {
                if (item instanceof Letters.Plan next) takeUp(next);
            }
        }
        long now = System.nanoTime();
        if (inForce && (table.hasEnded() || now - planStartNanos > plan.longestNanos())) {
            observer.clock.stop();
            inForce = false;
        }
        if (now >= nextReportNanos) {
            nextReportNanos = now + REPORT_NANOS * Math.max(1, table.hosts() / FEW_HOSTS);
            gather();
        }
        if (owesLetter && table.canPost()) post();
        LockSupport.parkNanos(NAP_NANOS);
    }

    private void takeUp(Letters.Plan next) {
        plan = next;
        Location location = next.location();
        inForce = location != null;
        observer.clock.dilate(next.dilationPercent());
        if (location == null) observer.clock.stop();
        else observer.startPlan(new Trial(location, next.speedupPercent(), Experiment.Stage.RANDOM, 0, 0, 0, "", 0));
        planStartNanos = System.nanoTime();
        owesLetter = true;
    }

    private void gather() {
        Tally tally = observer.tally(false);
        List<LocationInfo> locations = observer.collector.locations();
        for (; described < locations.size(); described++) {
            LocationInfo info = locations.get(described);
            if (Letters.fits(info.location())) backlog.add(Letters.encode(new Letters.Described(info)));
        }
        for (Tally.Samples samples : tally.samples()) {
            if (backlog.size() < LONGEST_BACKLOG) backlog.add(Letters.encode(new Letters.Sampled(samples)));
        }
        observer.collector.ranks().takeChanges().forEach((location, ranks) -> {
            if (Letters.fits(location))
                ranks.stream().forEach(rank -> backlog.add(Letters.encode(new Letters.RunBy(location, rank))));
        });
        owesLetter = true;
    }

    private void post() {
        var letter = new ByteArrayOutputStream();
        letter.writeBytes(Letters.encode(new Letters.Status(table.host(), plan.serial())));
        while (!backlog.isEmpty() && letter.size() + backlog.element().length <= Layout.LETTER_ROOM)
            letter.writeBytes(backlog.remove());
        table.post(letter.toByteArray());
        owesLetter = !backlog.isEmpty();
    }
}
