package verij;

import java.lang.annotation.*;

/** A formula that {@code verij check} checks when it is given none. It goes on the model class. */
@Documented
@Target(ElementType.TYPE)
@Repeatable(Property.All.class)
public @interface Property {
    /**
     * What reports call the property.
     *
     * @return the name
     */
    String name();

    /**
     * The formula, whose atoms are Java expressions read inside the model class.
     *
     * @return its text
     */
    String formula();

    /** Lets the annotation be repeated. */
    @Documented
    @Target(ElementType.TYPE)
    @interface All {
        /**
         * The repeated annotations.
         *
         * @return them, in order
         */
        Property[] value();
    }
}
