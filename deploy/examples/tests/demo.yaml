manifests: [../demo.yaml]
tests:
  - name: each pump has its own average, and one notification in five minutes
    given:
      demo-pumps:
        - {time: 0s, pump: a, temperature: 78}
        - {time: 1s, pump: b, temperature: 90}
        - {time: 2s, pump: a, temperature: 84}
        - {time: 5s, pump: a, temperature: 79}      # the first has just left the window
        - {time: 10s, pump: a, temperature: 176 °F}
        - {time: 6m, pump: a, temperature: 85}
    expect:
      alerts:
        - {pump: b, temperature_avg: 90}
        - {pump: a, temperature_avg: 81}
        - {pump: a, temperature_avg: 81.5}
        - {pump: a, temperature_avg: 85}
      inbox: [{pump: b, time: 1s}, {pump: a, time: 2s}, {pump: a, time: 6m}]
      charts: {count: 6}
