package dev.penstock.bench;

/** The logic of manifests/filter.yaml: the three of a sensor's ten fields that it needs. */
public final class Sensor {
  public record Alert(String device, long time, double temperature) {}

  static final Json<Sensor> JSON = new Json<>(Sensor.class);
  private static final Json<Alert> ALERT = new Json<>(Alert.class);

  public String device;
  public long time;
  public double temperature;

  public void setDevice(String device) {
    this.device = device;
  }

  public void setTime(long time) {
    this.time = time;
  }

  public void setTemperature(double temperature) {
    this.temperature = temperature;
  }

  boolean hot() {
    return temperature > 176;
  }

  byte[] alert() {
    return ALERT.write(new Alert(device, time, (temperature - 32) / 1.8));
  }
}
