package verij;

import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import verij.runtime.Choices;

/**
 * Choices, assumptions and quantifiers.
 *
 * <p>The model checker follows every outcome of a choice; on a JVM, the choice is put to the runtime. Each choice has
 * a form with a label, which prompts and traces show.
 */
public final class VeriJ {
    private VeriJ() {
    }

    /** A free choice of {@code false} or {@code true}. */
    public static boolean NDChoice() {
        return NDChoice("");
    }

    /** The same, with a label. */
    public static boolean NDChoice(String label) {
        return Choices.truth(label);
    }

    /** A free choice from {@code min} to {@code max}, both included. An empty range drops the execution. */
    public static int random(int min, int max) {
        return random("", min, max);
    }

    /** The same, with a label. */
    public static int random(String label, int min, int max) {
        return Choices.number(label, min, max);
    }

    /** A free choice of an element. An empty list drops the execution. */
    public static <T> T choose(List<T> options) {
        return choose("", options);
    }

    /** The same, with a label. */
    public static <T> T choose(String label, List<T> options) {
        return options.get(Choices.number(label, 0, options.size() - 1));
    }

    /** A free choice of an element. An empty array drops the execution. */
    public static <T> T choose(T[] options) {
        return choose("", options);
    }

    /** The same, with a label. */
    public static <T> T choose(String label, T[] options) {
        return options[Choices.number(label, 0, options.length - 1)];
    }

    /** A free choice of an element. */
    public static int choose(int[] options) {
        return choose("", options);
    }

    /** The same, with a label. */
    public static int choose(String label, int[] options) {
        return options[Choices.number(label, 0, options.length - 1)];
    }

    /** A free choice of an element. */
    public static long choose(long[] options) {
        return choose("", options);
    }

    /** The same, with a label. */
    public static long choose(String label, long[] options) {
        return options[Choices.number(label, 0, options.length - 1)];
    }

    /** A free choice of an element. */
    public static double choose(double[] options) {
        return choose("", options);
    }

    /** The same, with a label. */
    public static double choose(String label, double[] options) {
        return options[Choices.number(label, 0, options.length - 1)];
    }

    /** A free choice of an element. */
    public static char choose(char[] options) {
        return choose("", options);
    }

    /** The same, with a label. */
    public static char choose(String label, char[] options) {
        return options[Choices.number(label, 0, options.length - 1)];
    }

    /** A free choice of an element. */
    public static boolean choose(boolean[] options) {
        return choose("", options);
    }

    /** The same, with a label. */
    public static boolean choose(String label, boolean[] options) {
        return options[Choices.number(label, 0, options.length - 1)];
    }

    /** As {@code choose}, for a step's first choice: an element that stays available is not neglected for ever. */
    public static <T> T chooseFairly(List<T> options) {
        return chooseFairly("", options);
    }

    /** The same, with a label. */
    public static <T> T chooseFairly(String label, List<T> options) {
        return choose(label, options);
    }

    /** As {@code choose}, for a step's first choice: an element that stays available is not neglected for ever. */
    public static <T> T chooseFairly(T[] options) {
        return chooseFairly("", options);
    }

    /** The same, with a label. */
    public static <T> T chooseFairly(String label, T[] options) {
        return choose(label, options);
    }

    /** {@code true} with probability {@code p}. */
    public static boolean flip(double p) {
        return flip("", p);
    }

    /** The same, with a label. */
    public static boolean flip(String label, double p) {
        return Choices.flip(label, p);
    }

    /** A number from {@code min} to {@code max}, both included, all equally likely. */
    public static int uniform(int min, int max) {
        return uniform("", min, max);
    }

    /** The same, with a label. */
    public static int uniform(String label, int min, int max) {
        return Choices.uniform(label, min, max);
    }

    /** An index, with a probability in proportion to its weight. */
    public static int weighted(double... weights) {
        return weighted("", weights);
    }

    /** The same, with a label. */
    public static int weighted(String label, double... weights) {
        return Choices.weighted(label, weights);
    }

    /** The index of the first to end among exponential delays with these rates. */
    public static int race(double... rates) {
        return race("", rates);
    }

    /** The same, with a label. */
    public static int race(String label, double... rates) {
        return Choices.race(label, rates);
    }

    /** A real number, uniform between {@code low} and {@code high}. For simulation and estimation only. */
    public static double uniformReal(double low, double high) {
        return uniformReal("", low, high);
    }

    /** The same, with a label. */
    public static double uniformReal(String label, double low, double high) {
        return Choices.uniformReal(label, low, high);
    }

    /** A normally distributed number. For simulation and estimation only. */
    public static double gaussian(double mean, double deviation) {
        return gaussian("", mean, deviation);
    }

    /** The same, with a label. */
    public static double gaussian(String label, double mean, double deviation) {
        return mean + deviation * Choices.standardNormal(label);
    }

    /** Drops this execution unless the condition holds. A state whose executions are all dropped is a deadlock. */
    public static void assume(boolean condition) {
        Choices.assume(condition);
    }

    /** Marks this step with an event. */
    public static void event(String name) {
        Choices.event(name);
    }

    /** Adds an amount, of either sign, to the named reward of this step. */
    public static void reward(String name, double amount) {
        Choices.reward(name, amount);
    }

    /** Whether some element passes the test. */
    public static <T> boolean exists(Predicate<? super T> test, Iterable<T> items) {
        for (T item : items) {
            if (test.test(item)) {
                return true;
            }
        }
        return false;
    }

    /** Whether every element passes the test. */
    public static <T> boolean forall(Predicate<? super T> test, Iterable<T> items) {
        for (T item : items) {
            if (!test.test(item)) {
                return false;
            }
        }
        return true;
    }

    /** How often the test is passed, over every element. */
    public static <T> int count(Predicate<? super T> test, Iterable<T> items) {
        int passed = 0;
        for (T item : items) {
            passed += test.test(item) ? 1 : 0;
        }
        return passed;
    }

    /** Whether some element passes the test. */
    public static <T> boolean exists(Predicate<? super T> test, T[] items) {
        for (T item : items) {
            if (test.test(item)) {
                return true;
            }
        }
        return false;
    }

    /** Whether every element passes the test. */
    public static <T> boolean forall(Predicate<? super T> test, T[] items) {
        for (T item : items) {
            if (!test.test(item)) {
                return false;
            }
        }
        return true;
    }

    /** How often the test is passed, over every element. */
    public static <T> int count(Predicate<? super T> test, T[] items) {
        int passed = 0;
        for (T item : items) {
            passed += test.test(item) ? 1 : 0;
        }
        return passed;
    }

    /** Whether some element passes the test. */
    public static boolean exists(IntPredicate test, int[] items) {
        for (int item : items) {
            if (test.test(item)) {
                return true;
            }
        }
        return false;
    }

    /** Whether every element passes the test. */
    public static boolean forall(IntPredicate test, int[] items) {
        for (int item : items) {
            if (!test.test(item)) {
                return false;
            }
        }
        return true;
    }

    /** How often the test is passed, over every element. */
    public static int count(IntPredicate test, int[] items) {
        int passed = 0;
        for (int item : items) {
            passed += test.test(item) ? 1 : 0;
        }
        return passed;
    }

    /** Whether some element passes the test. */
    public static boolean exists(LongPredicate test, long[] items) {
        for (long item : items) {
            if (test.test(item)) {
                return true;
            }
        }
        return false;
    }

    /** Whether every element passes the test. */
    public static boolean forall(LongPredicate test, long[] items) {
        for (long item : items) {
            if (!test.test(item)) {
                return false;
            }
        }
        return true;
    }

    /** How often the test is passed, over every element. */
    public static int count(LongPredicate test, long[] items) {
        int passed = 0;
        for (long item : items) {
            passed += test.test(item) ? 1 : 0;
        }
        return passed;
    }

    /** Whether some element passes the test. */
    public static boolean exists(DoublePredicate test, double[] items) {
        for (double item : items) {
            if (test.test(item)) {
                return true;
            }
        }
        return false;
    }

    /** Whether every element passes the test. */
    public static boolean forall(DoublePredicate test, double[] items) {
        for (double item : items) {
            if (!test.test(item)) {
                return false;
            }
        }
        return true;
    }

    /** How often the test is passed, over every element. */
    public static int count(DoublePredicate test, double[] items) {
        int passed = 0;
        for (double item : items) {
            passed += test.test(item) ? 1 : 0;
        }
        return passed;
    }

    /** Whether some element passes the test. */
    public static boolean exists(Predicate<Boolean> test, boolean[] items) {
        for (boolean item : items) {
            if (test.test(item)) {
                return true;
            }
        }
        return false;
    }

    /** Whether every element passes the test. */
    public static boolean forall(Predicate<Boolean> test, boolean[] items) {
        for (boolean item : items) {
            if (!test.test(item)) {
                return false;
            }
        }
        return true;
    }

    /** How often the test is passed, over every element. */
    public static int count(Predicate<Boolean> test, boolean[] items) {
        int passed = 0;
        for (boolean item : items) {
            passed += test.test(item) ? 1 : 0;
        }
        return passed;
    }

    /** Whether some number with {@code from <= i < to} passes the test. */
    public static boolean exists(IntPredicate test, int from, int to) {
        for (int item = from; item < to; item++) {
            if (test.test(item)) {
                return true;
            }
        }
        return false;
    }

    /** Whether every number with {@code from <= i < to} passes the test. */
    public static boolean forall(IntPredicate test, int from, int to) {
        for (int item = from; item < to; item++) {
            if (!test.test(item)) {
                return false;
            }
        }
        return true;
    }

    /** How often the test is passed, over every number with {@code from <= i < to}. */
    public static int count(IntPredicate test, int from, int to) {
        int passed = 0;
        for (int item = from; item < to; item++) {
            passed += test.test(item) ? 1 : 0;
        }
        return passed;
    }
}
