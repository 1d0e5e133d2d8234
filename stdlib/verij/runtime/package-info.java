/** Runs a model on a JVM, for debugging. The model checker never reads this package. */
package verij.runtime;
