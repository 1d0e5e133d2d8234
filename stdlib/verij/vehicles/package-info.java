/**
 * Formulas for models of vehicles and their radios.
 *
 * <ul>
 *   <li>Motion: {@link verij.vehicles.Kinematics}, car following by {@link verij.vehicles.Idm} and lane changes by
 *       {@link verij.vehicles.Mobil}.
 *   <li>Reception: a {@link verij.vehicles.Radio} gives the probability that a frame gets through, by
 *       {@link verij.vehicles.SinrRadio} (path loss with interference) or {@link verij.vehicles.Nakagami} (fading).
 * </ul>
 *
 * <p>Units are metres and seconds unless a name says otherwise. Nothing here changes or makes a choice, so these
 * classes add no states to a model, and formulas may call every method. Equation and table numbers are those of
 * chapter 3 of Ferreira's 2016 thesis on model checking of vehicular networks, which collects these models.
 */
package verij.vehicles;
