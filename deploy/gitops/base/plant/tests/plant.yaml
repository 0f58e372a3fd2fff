# These hold in every environment: `check` runs them on each one's manifests. Without it, they run on production's limits.
manifests: [.., ../../../environments/production/plant/limits.yaml]
tests:
  - name: readings are averaged over 30 s
    pipeline: smoothing
    given:
      pump:
        - {time: 0s, oil: 70 °C}
        - {time: 20s, oil: 80 °C}
        - {time: 30s, oil: 100 °C}
    expect:
      smooth: [{oil_avg: 70 °C}, {oil_avg: 75 °C}, {oil_avg: 90 °C}]

  - name: the average raises an alert, and a single reading does not
    pipeline: overheating
    given:
      pump-smoothed:
        - {time: 0s, oil: 140 °C, oil_avg: 40 °C}
        - {time: 1m, oil: 40 °C, oil_avg: 140 °C}
    expect:
      alerts: [{time: 1m}]
