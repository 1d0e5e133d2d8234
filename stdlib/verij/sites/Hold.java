package verij.sites;

/** Where the dispatcher may refuse a machine a segment that is free. These are the choices of a supervisor. */
public enum Hold {
    /** Nowhere. */
    NEVER,
    /** Before a machine starts along two-way track, while another is driving along such track. */
    AT_LANES,
    /** Before every segment, which makes many more states. */
    ANYWHERE
}
