package dev.penstock.bench;

/** An event of the fleet. It has setters because Jackson binds those faster than a constructor. */
public final class Reading {
  static final Json<Reading> JSON = new Json<>(Reading.class);

  public String device;
  public long time;
  public double value;

  public void setDevice(String device) {
    this.device = device;
  }

  public void setTime(long time) {
    this.time = time;
  }

  public void setValue(double value) {
    this.value = value;
  }
}
