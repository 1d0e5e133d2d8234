package verij.runtime;

import java.util.Random;

/** Where the methods of {@link verij.VeriJ} end up on a JVM: it checks their arguments and asks a {@link Source}. */
public final class Choices {
    private static final double TOLERANCE = 1e-12;
    private static Source source = Source.random(new Random());

    private Choices() {
    }

    /** Thrown through the model when an execution is dropped. */
    public static final class Dropped extends Error {
        private static final long serialVersionUID = 1;

        /** Without a stack trace, since a search throws many. */
        public Dropped() {
            super("an assume failed; run the model through verij.runtime.Simulator, which tries again", null, false, false);
        }
    }

    /** Lets a source answer all choices from now on. */
    public static void answerFrom(Source newSource) {
        source = newSource;
    }

    /** A free choice of a boolean. */
    public static boolean truth(String label) {
        return source.answer(new Question(label, 0, 1, true, null)) == 1;
    }

    /** A free choice of a number. */
    public static int number(String label, int min, int max) {
        assume(min <= max);
        return source.answer(new Question(label, min, max, false, null));
    }

    /** A biased coin. */
    public static boolean flip(String label, double p) {
        require(p >= -TOLERANCE && p <= 1 + TOLERANCE, p + " is not a probability");
        return source.answer(new Question(label, 0, 1, true, new double[] {1 - p, p})) == 1;
    }

    /** A fair die. */
    public static int uniform(String label, int min, int max) {
        require(min <= max, "uniform has no value to pick from");
        return number(label, min, max);
    }

    /** A loaded die. */
    public static int weighted(String label, double[] weights) {
        require(hasPositive(weights), "the weights are all zero");
        return race(label, weights);
    }

    /** The winner of a race, which is distributed as a loaded die is. */
    public static int race(String label, double[] rates) {
        assume(hasPositive(rates));
        return source.answer(new Question(label, 0, rates.length - 1, false, rates));
    }

    /** A uniform real number. */
    public static double uniformReal(String label, double low, double high) {
        return source.real(label, low, high);
    }

    /** A standard normal number. */
    public static double standardNormal(String label) {
        return source.real(label, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
    }

    /** Drops the execution unless the condition holds. */
    public static void assume(boolean condition) {
        if (!condition) {
            throw new Dropped();
        }
    }

    /** Tells the source of an event. */
    public static void event(String name) {
        source.remark("event " + name);
    }

    /** Tells the source of a reward. */
    public static void reward(String name, double amount) {
        source.remark("reward " + name + " " + amount);
    }

    private static boolean hasPositive(double[] weights) {
        boolean found = false;
        for (double weight : weights) {
            require(weight >= 0 && weight < Double.POSITIVE_INFINITY, weight + " is not a valid weight or rate");
            found |= weight > 0;
        }
        return found;
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
