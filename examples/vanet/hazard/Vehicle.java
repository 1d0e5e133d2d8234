import verij.Channel;
import verij.VeriJ;

class Vehicle implements Agent {
    private final Direction direction;
    private final Channel<Notice> downlink;
    private final Channel<Report> uplink;
    private boolean greeted;
    private int reportsSent;
    boolean warned;

    Vehicle(Direction direction, Channel<Notice> downlink, Channel<Report> uplink) {
        this.direction = direction;
        this.downlink = downlink;
        this.uplink = uplink;
    }

    @Override
    public void step() {
        if (hasHazardToReport() && VeriJ.NDChoice("report the hazard")) {
            report();
        } else {
            listen();
        }
    }

    private boolean hasHazardToReport() {
        boolean witness = direction == Direction.TOWARDS_HAZARD || Bug.EVERYONE_REPORTS.isSeeded();
        return witness && greeted && !warned && reportsSent < HazardWarning.REPEATS;
    }

    private void report() {
        assert direction == Direction.TOWARDS_HAZARD : "only vehicles that meet the hazard report it";
        reportsSent++;
        if (VeriJ.NDChoice("report is lost")) {
            uplink.lose(Report.HAZARD);
        } else {
            uplink.send(Report.HAZARD);
        }
    }

    private void listen() {
        switch (downlink.receive()) {
            case HELLO -> {
                uplink.send(direction == Direction.TOWARDS_HAZARD ? Report.DRIVING_TOWARDS : Report.DRIVING_OPPOSITE);
                greeted = true;
            }
            case WARNING -> warned = true;
        }
    }
}
