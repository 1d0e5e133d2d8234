import java.util.ArrayList;
import java.util.List;
import verij.*;

class RoadSideUnit implements Agent {
    private enum Task { GREET, RECEIVE, TICK, VERIFY }

    private final Broadcast<Notice> radio = new Broadcast<>();
    private final Countdown timer = new Countdown();
    boolean verified;
    private final List<Contact> contacts = new ArrayList<>();

    Contact connect() {
        Contact contact = new Contact();
        contacts.add(contact);
        radio.subscribe(contact.downlink);
        return contact;
    }

    @Override
    public void step() {
        if (radio.pending() != null) {
            radio.sendNext();
            return;
        }
        switch (VeriJ.choose("task", Task.values())) {
            case GREET -> greet();
            case RECEIVE -> receiveFrom(VeriJ.choose("from", contacts));
            case TICK -> {
                VeriJ.assume(timer.isRunning());
                timer.tick();
            }
            case VERIFY -> {
                VeriJ.assume(isCollecting() && mayVerify());
                verify();
            }
        }
    }

    boolean isWarning() {
        return radio.pending() == Notice.WARNING;
    }

    boolean isCollecting() {
        return timer.isRunning() || timer.hasExpired();
    }

    boolean hasDuplicateReports() {
        return VeriJ.exists(contact -> contact.storedReports > 1, contacts);
    }

    private void greet() {
        VeriJ.assume(!VeriJ.exists(contact -> contact.owesReply, contacts));
        contacts.forEach(contact -> contact.owesReply = true);
        radio.begin(Notice.HELLO);
    }

    private void receiveFrom(Contact contact) {
        Report report = contact.uplink.receive();
        if (report != Report.HAZARD) {
            contact.isLikelyWitness = report == Report.DRIVING_TOWARDS;
            contact.owesReply = false;
        } else if (!verified) {
            store(contact);
        }
    }

    private void store(Contact contact) {
        if (!isCollecting()) {
            timer.start(HazardWarning.END_TIMER);
            if (Bug.WARNS_AT_ONCE.isSeeded()) {
                radio.begin(Notice.WARNING);
            }
        }
        if (contact.storedReports == 0 || Bug.KEEPS_DUPLICATES.isSeeded()) {
            contact.storedReports++;
        }
    }

    private boolean mayVerify() {
        return timer.hasExpired() || Bug.VERIFIES_EARLY.isSeeded() && storedReports() == likelyWitnesses();
    }

    private int storedReports() {
        int total = 0;
        for (Contact contact : contacts) {
            total += contact.storedReports;
        }
        return total;
    }

    private int likelyWitnesses() {
        return VeriJ.count(contact -> contact.isLikelyWitness, contacts);
    }

    private void verify() {
        assert timer.hasExpired() : "verification starts only when the timer ends";
        if (2 * storedReports() >= likelyWitnesses()) {
            verified = true;
            radio.begin(Notice.WARNING);
        }
        contacts.forEach(contact -> contact.storedReports = 0);
        timer.stop();
    }
}
