/**
 * What a VeriJ model imports: the choices and quantifiers of {@link verij.VeriJ}, the annotations that state
 * properties and goals, and for protocols {@link verij.Channel}, {@link verij.LossyChannel}, {@link verij.Broadcast}
 * and {@link verij.Countdown}. The package {@code verij.vehicles} has formulas for motion and radio.
 */
package verij;
