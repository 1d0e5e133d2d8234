package verij;

import java.lang.annotation.*;

/** Makes it an error if a state has more elements in this list or array. */
@Documented
@Target(ElementType.FIELD)
public @interface Capacity {
    /**
     * The bound.
     *
     * @return the greatest size allowed
     */
    int value();
}
