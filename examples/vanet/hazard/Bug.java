/** A fault to seed, as in {@code -D BUG=VERIFIES_EARLY}. */
enum Bug {
    NONE,
    /** Vehicles on the other carriageway report the hazard too. */
    EVERYONE_REPORTS,
    /** The RSU verifies as soon as all likely witnesses have reported, timer or not. */
    VERIFIES_EARLY,
    /** The RSU stores every report, so one witness can make a majority. */
    KEEPS_DUPLICATES,
    /** The RSU passes the first report on without verifying it. */
    WARNS_AT_ONCE;

    boolean isSeeded() {
        return this == HazardWarning.BUG;
    }
}
