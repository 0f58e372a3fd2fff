package dev.penstock.core;

/** The invocation graph can never run as it is. The message tells a pipeline's author why, and what to do. */
public class Unusable extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Unusable(String message) {
        super(message);
    }
}
