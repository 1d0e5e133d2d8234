/**
 * What a VeriJ model imports: the choices and quantifiers of {@link verij.VeriJ}, and the annotations that state
 * properties and goals.
 */
package verij;
