tests:
  - name: a hot minute is reported when the line is low at its end
    given:
      compressor-readings:
        - {time: 5s, compressor: c1, line: north, oil: 79}
        - {time: 10s, compressor: c2, line: south, oil: 90}
        - {time: 25s, compressor: c1, line: north, oil: null}
        - {time: 30s, compressor: c3, line: north, oil: 70}
        - {time: 45s, compressor: c1, line: north, oil: 85}
        - {time: 50s, compressor: c2, line: south, oil: 92}
        - {time: 70s, compressor: c1, line: north, oil: 75}
      air-lines:
        - {time: 20s, line: north, pressure: 5}
        - {time: 55s, line: south, pressure: 7}
        - {time: 75s, line: north, pressure: 6}
        - {time: 110s, line: north, pressure: 5}
    expect:
      alerts:
        - {compressor: c1, until: 1m, oil: 82, readings: 3, pressure: 600}
  - name: a minute without a reading of the oil is not hot
    given:
      compressor-readings: [{time: 5s, compressor: c1, line: north, oil: null}]
      air-lines: [{time: 55s, line: north, pressure: 4}]
    expect:
      alerts: []
