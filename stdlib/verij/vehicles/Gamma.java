package verij.vehicles;

/** The gamma function and distribution. No loop's length depends on x, so that verij can unroll them all. */
final class Gamma {
    /** Up to this shape, the terms below give ten digits. */
    static final double MAX_SHAPE = 50;
    private static final int TERMS = 60;
    private static final int SHIFT = 15;

    private Gamma() {
    }

    /** The logarithm of gamma(shape), by Stirling's series at a larger argument, where that is accurate. */
    static double log(double shape) {
        double product = 1;
        for (int k = 0; k < SHIFT; k++) {
            product *= shape + k;
        }
        double z = shape + SHIFT;
        double w = 1 / (z * z);
        double correction = (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w / 1680))) / z;
        return (z - 0.5) * Math.log(z) - z + 0.5 * Math.log(2 * Math.PI) + correction - Math.log(product);
    }

    /** The probability that a gamma variable of scale 1 exceeds x. */
    static double tail(double shape, double x) {
        if (shape == Math.floor(shape)) {
            return Math.min(Math.exp(-x) * series(0, x, (int) shape), 1);
        }
        double factor = Math.exp(shape * Math.log(x) - x - log(shape));
        return x < shape + 1 ? 1 - factor / shape * series(shape, x, TERMS) : factor / continuedFraction(shape, x);
    }

    /** The first terms of 1 + x / (a + 1) + x^2 / ((a + 1) (a + 2)) + ... */
    private static double series(double a, double x, int terms) {
        double term = 1;
        double sum = 1;
        for (int k = 1; k < terms; k++) {
            term = term * x / (a + k);
            sum += term;
        }
        return sum;
    }

    /** Legendre's, which keeps its digits where the tail is tiny. */
    private static double continuedFraction(double shape, double x) {
        double rest = 0;
        for (int k = TERMS; k > 0; k--) {
            rest = k * (shape - k) / (x + 2 * k + 1 - shape + rest);
        }
        return x + 1 - shape + rest;
    }
}
