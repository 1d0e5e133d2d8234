package verij.runtime;

import java.util.Random;

/** Answers a model's choices. */
public interface Source {
    /** One of the values that the question allows. */
    int answer(Question question);

    /** A real number: uniform between the bounds, or standard normal if they are infinite. */
    double real(String label, double low, double high);

    /** Hears of an event or a reward. */
    default void remark(String text) {
    }

    /** A source that answers at random. */
    static Source random(Random random) {
        return new Source() {
            @Override
            public int answer(Question question) {
                return question.draw(random);
            }

            @Override
            public double real(String label, double low, double high) {
                return Double.isInfinite(low) ? random.nextGaussian() : low + (high - low) * random.nextDouble();
            }
        };
    }
}
