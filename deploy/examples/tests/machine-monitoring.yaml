manifests: [../machine-monitoring.yaml]
start: "2024-01-15T13:00:00+01:00"      # the last hour of the early shift
tests:
  - name: wear, low pressure and the shift's report
    script:
      - given:
          press:
            - {time: 0s, oilTemperature: 50, oilPressure: 200, vibration: 2}
            - {time: 10s, oilTemperature: 60, oilPressure: 200, vibration: 2}
            - {time: 20s, oilTemperature: 60, oilPressure: 200, vibration: 3}
            - {time: 25s, oilTemperature: 60, oilPressure: 200, vibration: 3}
        expect:
          warnings: [{first.time: 10s, second.time: 20s}]
      - given:
          press:
            - {time: 30m, oilTemperature: 40, oilPressure: 2100 psi, vibration: 2}
            - {time: 30m5s, oilTemperature: 40, oilPressure: 150, vibration: 2}
            - {time: 30m20s, oilTemperature: 40, oilPressure: 200, vibration: 2}
        expect:
          alarms: [{time: 30m5s, oilPressure: 150}]
          report: []
      - wait: 30m
        expect:
          # (50 °C × 10 s + 60 °C × 1790 s + 40 °C × 1800 s) / 3600 s
          report: [{windowEnd: 1h, oilTemperature_timeAvg: 49.972 ± 0.001, oilTemperature_max: 60, vibration_max: 3}]
          warnings: []
