// The exceptions of java.lang that models may throw, in VeriJ.
package java.lang;

public class Throwable {
    private String message;

    public Throwable() { }
    public Throwable(String message) { this.message = message; }
    public String getMessage() { return message; }
}

public class AssertionError extends Error {
    public AssertionError() { }
    public AssertionError(Object detail) { super(String.valueOf(detail)); }
}

public class Error extends Throwable {
    public Error() { }
    public Error(String message) { super(message); }
}

public class Exception extends Throwable {
    public Exception() { }
    public Exception(String message) { super(message); }
}

public class RuntimeException extends Exception {
    public RuntimeException() { }
    public RuntimeException(String message) { super(message); }
}

public class ArithmeticException extends RuntimeException {
    public ArithmeticException() { }
    public ArithmeticException(String message) { super(message); }
}

public class ClassCastException extends RuntimeException {
    public ClassCastException() { }
    public ClassCastException(String message) { super(message); }
}

public class IllegalArgumentException extends RuntimeException {
    public IllegalArgumentException() { }
    public IllegalArgumentException(String message) { super(message); }
}

public class IllegalStateException extends RuntimeException {
    public IllegalStateException() { }
    public IllegalStateException(String message) { super(message); }
}

public class IndexOutOfBoundsException extends RuntimeException {
    public IndexOutOfBoundsException() { }
    public IndexOutOfBoundsException(String message) { super(message); }
}

public class NullPointerException extends RuntimeException {
    public NullPointerException() { }
    public NullPointerException(String message) { super(message); }
}

public class UnsupportedOperationException extends RuntimeException {
    public UnsupportedOperationException() { }
    public UnsupportedOperationException(String message) { super(message); }
}

public class ArrayIndexOutOfBoundsException extends IndexOutOfBoundsException {
    public ArrayIndexOutOfBoundsException() { }
    public ArrayIndexOutOfBoundsException(String message) { super(message); }
}
