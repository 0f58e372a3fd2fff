tests:
  - name: an accident is the cause of the congestion that follows it, unless another problem comes between
    given:
      road-reports:
        - {time: 30s, id: r1, post: P1, kind: Collision}
        - {time: 40s, id: r2, post: P3, kind: Accident}
        - {time: 50s, id: r3, post: P2, kind: Accident}
        - {time: 1m30s, id: r4, post: P1, kind: Patrol}
        - {time: 1m40s, id: r5, post: P3, kind: Roadworks}
      road-sensors:
        - {time: 10s, sensor: L1, speed: 110}
        - {time: 20s, sensor: L4, speed: 105}
        - {time: 1m10s, sensor: L1, speed: 70}
        - {time: 1m15s, sensor: L2, speed: 999}
        - {time: 1m20s, sensor: L3, speed: 30}
        - {time: 2m10s, sensor: L1, speed: 45}
        - {time: 2m20s, sensor: L2, speed: 15}
        - {time: 2m30s, sensor: L4, speed: 10}
        - {time: 3m10s, sensor: L1, speed: 12}
        - {time: 3m20s, sensor: L3, speed: 20}
    expect:
      causes:
        - {section: "https://example.org/road#north", since: 2m, speed: 30, cause: r1}
        - {section: "https://example.org/road#hill", since: 3m, speed: 20, cause: r3}
      faults:
        - sensor: L2
          violations: ["speed is 999 km/h, but the road:speed must be at least 0 km/h and at most 250 km/h"]

  - name: the same speed is congestion on the open road, and free flow in a tunnel
    given:
      road-sensors:
        - {time: 10s, sensor: L1, speed: 20 mph}
        - {time: 1m10s, sensor: L3, speed: 20 mph}
    expect:
      traffic:
        - types: ["https://example.org/road#Congestion", "https://example.org/road#TrafficEvent"]
        - types: ["https://example.org/road#FreeFlow", "https://example.org/road#TrafficEvent"]
      causes: []

  - name: of two accidents, the later one is the cause
    given:
      road-reports:
        - {time: 10s, id: r1, post: P1, kind: Accident}
        - {time: 20s, id: r2, post: P1, kind: Collision}
      road-sensors:
        - {time: 5m, sensor: L1, speed: 10}
    expect:
      causes: [{cause: r2}]

  - name: congestion elsewhere, or much later, has another cause
    given:
      road-reports:
        - {time: 10s, id: r1, post: P1, kind: Accident}
      road-sensors:
        - {time: 5m, sensor: L4, speed: 10}
        - {time: 45m, sensor: L1, speed: 10}
    expect:
      causes: []
