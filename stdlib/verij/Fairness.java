package verij;

import java.lang.annotation.*;

/** Makes the path quantifiers range only over runs on which a condition holds infinitely often. */
@Documented
@Target(ElementType.TYPE)
@Repeatable(Fairness.All.class)
public @interface Fairness {
    /**
     * The condition, a Java expression read inside the model class.
     *
     * @return its text
     */
    String value();

    /** Lets the annotation be repeated. */
    @Documented
    @Target(ElementType.TYPE)
    @interface All {
        /**
         * The repeated annotations.
         *
         * @return them, in order
         */
        Fairness[] value();
    }
}
