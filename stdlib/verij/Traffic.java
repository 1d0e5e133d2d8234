package verij;

/** Tells verij what to draw in a message sequence chart. It changes no state, and on a JVM it does nothing. */
final class Traffic {
    private Traffic() {
    }

    static void note(String action, Object medium, Object message) {
    }
}
