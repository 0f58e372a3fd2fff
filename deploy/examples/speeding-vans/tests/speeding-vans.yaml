# 0.015° of latitude in a minute is 100 km/h.
tests:
  - name: each van is held to its own limit
    given:
      van-positions:
        - {time: 0s, plate: KA-1, lat: 49.0, lon: 8.4}
        - {time: 1s, plate: KA-2, lat: 48.0, lon: 8.4}
        - {time: 60s, plate: KA-1, lat: 49.015, lon: 8.4}
        - {time: 61s, plate: KA-2, lat: 48.015, lon: 8.4}
        - {time: 120s, plate: KA-1, lat: 49.036, lon: 8.4}
        - {time: 121s, plate: KA-2, lat: 48.02, lon: 8.4}
    expect:
      alerts:
        - {plate: KA-2, speed: 100.1 ± 0.1, topSpeed: 50 mph}
        - {plate: KA-1, speed: 140.1 ± 0.1, topSpeed: 120}
