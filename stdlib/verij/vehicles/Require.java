package verij.vehicles;

/** Checks of arguments. Each also refuses NaN. */
final class Require {
    private Require() {
    }

    static void positive(String what, double value) {
        if (!(value > 0)) {
            throw new IllegalArgumentException(what + " must be positive, not " + value);
        }
    }

    static void notNegative(String what, double value) {
        if (!(value >= 0)) {
            throw new IllegalArgumentException(what + " must be zero or more, not " + value);
        }
    }

    static void between(String what, double value, double low, double high) {
        if (!(value >= low && value <= high)) {
            throw new IllegalArgumentException(what + " must be from " + low + " to " + high + ", not " + value);
        }
    }
}
