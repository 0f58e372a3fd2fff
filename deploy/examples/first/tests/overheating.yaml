tests:
  - name: the average over 30 s must pass 176 °F, which is 80 °C
    given:
      pump: ../pump.csv
    expect:
      smooth: [{oil_avg: 76}, {oil_avg: 77.5}, {oil_avg: 79}, {oil_avg: 82}]
      alerts:
        - {time: 2026-03-05 10:00:30, oil: 85, oil_avg: 179.6 °F}

  - name: one hot reading is no alert
    given:
      pump:
        - {time: 0s, oil: 70, pressure: 4}
        - {time: 10s, oil: 90, pressure: 4}
    expect:
      alerts: []
      hot.rejected: [{oil_avg: 70}, {oil_avg: 176 °F}]

  - name: a broken and a late reading are dead letters, and count for nothing
    given:
      pump:
        - {time: 10s, oil: 81, pressure: 4}
        - {time: 11s, oil: ERR, pressure: 4}
        - {time: 0s, oil: 20, pressure: 4}
        - {time: 20s, oil: 83, pressure: 4}
    expect:
      alerts: [{oil_avg: 81}, {oil_avg: 82}]
    deadLetters:
      - {reason: undecodable, step: readings, message: ERR}
      - {reason: late, step: smooth, original: {oil: 20}}
