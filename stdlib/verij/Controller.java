package verij;

import java.lang.annotation.*;

/** The free choices made while this method runs belong to the controller. All others belong to the environment. */
@Documented
@Target(ElementType.METHOD)
public @interface Controller {
}
