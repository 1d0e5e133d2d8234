/** What a vehicle tells the RSU. */
enum Report {
    /** The reply to a greeting, from a vehicle that drives towards the hazard. */
    DRIVING_TOWARDS,
    /** The reply from one on the other carriageway. */
    DRIVING_OPPOSITE,
    HAZARD
}
