package verij;

import java.lang.annotation.*;

/** The default goal of {@code verij synth}. Each part is a Java expression read inside the model class. */
@Documented
@Target(ElementType.TYPE)
public @interface Objective {
    /**
     * What must be true in every state.
     *
     * @return the condition, or nothing
     */
    String safe() default "";

    /**
     * What must stay reachable.
     *
     * @return the condition, or nothing
     */
    String marked() default "";

    /**
     * What the controller must bring about.
     *
     * @return the condition, or nothing
     */
    String reach() default "";
}
