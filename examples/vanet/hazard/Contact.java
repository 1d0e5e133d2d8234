import verij.Channel;

/** The RSU's link with one vehicle, and that vehicle's rows in its tables. */
class Contact {
    final Channel<Notice> downlink = new Channel<>(HazardWarning.CAPACITY);
    final Channel<Report> uplink = new Channel<>(HazardWarning.CAPACITY);
    boolean owesReply;
    /** Whether it has replied that it drives towards the hazard. */
    boolean isLikelyWitness;
    int storedReports;
}
