package dev.penstock.core;

import java.io.Serializable;

/** An event, with a value for each {@link Field} of its schema. */
public record Event(Stamp stamp, Object[] values) implements Serializable {}
