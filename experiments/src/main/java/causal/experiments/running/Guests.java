package causal.experiments.running;

import causal.core.UserError;
import causal.experiments.cli.RunSettings;
import causal.experiments.joining.Greeting;
import causal.experiments.joining.Owner;
import causal.experiments.joining.Welcome;

/** The commands that join the first one of a name, and what each adds to its run. */
final class Guests implements Company {
    private final RunSettings settings;
    private final Owner owner;
    private final Profiling profiling;
    private boolean hasEverCome;

    Guests(RunSettings settings, Owner owner, Profiling profiling) {
        this.settings = settings;
        this.owner = owner;
        this.profiling = profiling;
    }

    @Override
    public boolean hasNews() {
        return owner.hasNews();
    }

    @Override
    public void takeNews() {
        owner.takeNews(this::admit);
    }

    private Welcome admit(Greeting guest) {
        if (profiling.hasStopped()) return Welcome.to(settings, "", "");
        try {
            profiling.apparatus.places().add(guest.progress(), guest.latency());
        } catch (UserError e) {
            return Welcome.to(settings, "", String.valueOf(e.getMessage()));
        }
        hasEverCome = true;
        profiling.admit(guest.command(), guest.maxSlowdownPercent());
        return Welcome.to(settings, profiling.apparatus.shared().address(), "");
    }

    @Override
    public void dismissLeavers() {
        if (!owner.hasLeavers()) return;
        profiling.bringJournalUpToDate();
        owner.dismiss(profiling.recorder.notes());
    }

    @Override
    public void offerFindings() {
        owner.offerFindings(profiling.recorder.notes());
    }

    @Override
    public boolean isPresent() {
        return owner.hasGuests();
    }

    @Override
    public boolean hasLeavers() {
        return owner.hasLeavers();
    }

    @Override
    public boolean hasEverCome() {
        return hasEverCome;
    }
}
