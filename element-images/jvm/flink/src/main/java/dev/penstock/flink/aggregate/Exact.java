package dev.penstock.flink.aggregate;

import dev.penstock.core.Wire;
import java.math.BigInteger;

/**
 * A number that never rounds: {@code digits} times two to the {@code exponent}. Subtracting a value undoes adding it,
 * and a result is rounded once, so it has the very bits that the standard image gives.
 */
record Exact(BigInteger digits, int exponent) {
    static final Exact ZERO = new Exact(BigInteger.ZERO, 0);

    /** Any value but a number is zero. */
    static Exact of(Object value) {
        if (value instanceof Double number && number != 0) {
            int exponent = Math.getExponent(number) - 52;
            return new Exact(BigInteger.valueOf((long) Math.scalb(number, -exponent)), exponent);
        }
        return value instanceof Long number ? new Exact(BigInteger.valueOf(number), 0) : ZERO;
    }

    /** The nanoseconds from one time to another, which may not fit a long. */
    static Exact between(long from, long to) {
        return new Exact(
                BigInteger.valueOf(to).subtract(BigInteger.valueOf(from)).abs(), 0);
    }

    Exact plus(Exact other) {
        if (isZero() || other.isZero()) {
            return isZero() ? other : this;
        }
        int lowest = Math.min(exponent, other.exponent);
        BigInteger sum = digits.shiftLeft(exponent - lowest).add(other.digits.shiftLeft(other.exponent - lowest));
        int zeros = Math.max(sum.getLowestSetBit(), 0);
        return new Exact(sum.shiftRight(zeros), lowest + zeros);
    }

    Exact minus(Exact other) {
        return plus(new Exact(other.digits.negate(), other.exponent));
    }

    Exact times(Exact other) {
        return new Exact(digits.multiply(other.digits), exponent + other.exponent);
    }

    boolean isZero() {
        return digits.signum() == 0;
    }

    /** For a sum of integers; null if it is no 64-bit integer. */
    Long toInteger() {
        BigInteger whole = digits.shiftLeft(exponent);
        return whole.bitLength() < Long.SIZE ? whole.longValue() : null;
    }

    /** The float nearest to this over a positive {@code divisor}. */
    double over(Exact divisor) {
        Exact quotient = quotient(divisor);
        return Math.scalb(quotient.digits.doubleValue(), quotient.exponent);
    }

    /** The population's standard deviation, from n Σx² − (Σx)². */
    static double deviation(long count, Exact sum, Exact squares) {
        Exact spread = squares.times(of(count)).minus(sum.times(sum)).quotient(of(count));
        double variance = Math.scalb(spread.digits.doubleValue(), spread.exponent & 1) / count;
        return Math.scalb(Math.sqrt(variance), spread.exponent >> 1);
    }

    /** It has 64 bits or a few more, so its last one can stand for all that was cut off when it is rounded. */
    private Exact quotient(Exact divisor) {
        int shift = 66 + divisor.digits.bitLength() - digits.bitLength();
        BigInteger[] parts = digits.abs()
                .shiftLeft(Math.max(shift, 0))
                .divideAndRemainder(divisor.digits.shiftLeft(Math.max(-shift, 0)));
        BigInteger magnitude = parts[1].signum() == 0 ? parts[0] : parts[0].setBit(0);
        return new Exact(digits.signum() < 0 ? magnitude.negate() : magnitude, exponent - divisor.exponent - shift);
    }

    void save(Wire.Out out) {
        byte[] bytes = digits.toByteArray();
        out.unsigned(bytes.length);
        for (byte octet : bytes) {
            out.octet(octet);
        }
        out.signed(exponent);
    }

    static Exact restore(Wire.In in) {
        byte[] bytes = new byte[in.count()];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) in.octet();
        }
        return new Exact(new BigInteger(bytes), (int) in.signed());
    }
}
