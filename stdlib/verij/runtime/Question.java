package verij.runtime;

import java.util.Random;

/**
 * A choice among whole numbers.
 *
 * @param label what the model calls it
 * @param min the least value
 * @param max the greatest value
 * @param isBoolean whether 0 and 1 stand for false and true
 * @param weights one for each value, or null if all count alike
 */
public record Question(String label, int min, int max, boolean isBoolean, double[] weights) {
    /** Whether the value is in range and its probability is not zero. */
    public boolean allows(long value) {
        return value >= min && value <= max && (weights == null || weights[(int) value] > 0);
    }

    int draw(Random random) {
        if (weights == null) {
            return (int) random.nextLong(min, max + 1L);
        }
        int winner = 0;
        double earliest = Double.POSITIVE_INFINITY;
        for (int i = 0; i < weights.length; i++) {
            double time = random.nextExponential() / weights[i];
            if (weights[i] > 0 && time <= earliest) {
                winner = i;
                earliest = time;
            }
        }
        return winner;
    }

    Object typed(int value) {
        return isBoolean ? (Object) (value == 1) : (Object) (long) value;
    }
}
