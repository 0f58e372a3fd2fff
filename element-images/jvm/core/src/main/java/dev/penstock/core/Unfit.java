package dev.penstock.core;

/** One record or event is not what it should be. It becomes a dead letter with this message, and the rest go on. */
public class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Unfit(String message) {
        super(message, null, false, false);
    }
}
