package verij;

import java.lang.annotation.*;

/** Makes it an error if a state has this number, or an element of this array, outside the bounds. */
@Documented
@Target(ElementType.FIELD)
public @interface Range {
    /**
     * The lower bound.
     *
     * @return the least value allowed
     */
    long min();

    /**
     * The upper bound.
     *
     * @return the greatest value allowed
     */
    long max();
}
