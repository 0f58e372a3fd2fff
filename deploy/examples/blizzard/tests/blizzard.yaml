tests:
  - name: a blizzard is reported once, and a lesser wind is none
    given:
      weather-observations:
        - {time: 0m, station: "wx:fargo", property: "wx:airTemperature", result: {value: 12, unit: "unit:DEG_F"}}
        - {time: 1m, station: "wx:fargo", property: "wx:visibility", result: {value: 600, unit: "unit:FT"}}
        - {time: 2m, station: "wx:fargo", property: "wx:windSpeed", result: {value: 40, unit: "unit:MI-PER-HR"}}
        - {time: 3m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 14, unit: "unit:M-PER-SEC"}}
        - {time: 4m, station: "wx:oulu", property: "wx:snowfall", result: {value: 3, unit: "unit:CentiM"}}
        - {time: 5m, station: "wx:oulu", property: "wx:visibility", result: {value: 200, unit: "unit:M"}}
        - {time: 60m, station: "wx:fargo", property: "wx:snowDrift", result: {value: 2, unit: "unit:IN"}}
        - {time: 62m, station: "wx:fargo", property: "wx:windSpeed", result: {value: 45, unit: "unit:MI-PER-HR"}}
        - {time: 63m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 15, unit: "unit:M-PER-SEC"}}
        - {time: 122m, station: "wx:fargo", property: "wx:windSpeed", result: {value: 50, unit: "unit:MI-PER-HR"}}
        - {time: 123m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 16, unit: "unit:M-PER-SEC"}}
        - {time: 150m, station: "wx:fargo", property: "wx:windSpeed", result: {value: 55, unit: "unit:MI-PER-HR"}}
    expect:
      warnings:
        - {station: "wx:fargo", time: 122m, area: North Dakota, wind: 45 mph, visibility: 600 ft}
  - name: a storm above freezing is none
    given:
      weather-observations:
        - {time: 0m, station: "wx:oulu", property: "wx:airTemperature", result: {value: 1, unit: "unit:DEG_C"}}
        - {time: 1m, station: "wx:oulu", property: "wx:snowfall", result: {value: 3, unit: "unit:CentiM"}}
        - {time: 2m, station: "wx:oulu", property: "wx:visibility", result: {value: 0.1, unit: "unit:KiloM"}}
        - {time: 3m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
        - {time: 63m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
        - {time: 123m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
    expect:
      warnings: []
  - name: the same storm in frost is one
    given:
      weather-observations:
        - {time: 0m, station: "wx:oulu", property: "wx:airTemperature", result: {value: -1, unit: "unit:DEG_C"}}
        - {time: 1m, station: "wx:oulu", property: "wx:snowfall", result: {value: 3, unit: "unit:CentiM"}}
        - {time: 2m, station: "wx:oulu", property: "wx:visibility", result: {value: 0.1, unit: "unit:KiloM"}}
        - {time: 3m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
        - {time: 63m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
        - {time: 123m, station: "wx:oulu", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
    expect:
      warnings:
        - {area: Finland, wind: 72, visibility: 100}
  - name: a station outside the warning areas is passed over
    given:
      weather-observations:
        - {time: 0m, station: "wx:vostok", property: "wx:airTemperature", result: {value: -60, unit: "unit:DEG_C"}}
        - {time: 1m, station: "wx:vostok", property: "wx:snowfall", result: {value: 3, unit: "unit:CentiM"}}
        - {time: 2m, station: "wx:vostok", property: "wx:visibility", result: {value: 0.1, unit: "unit:KiloM"}}
        - {time: 3m, station: "wx:vostok", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
        - {time: 63m, station: "wx:vostok", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
        - {time: 123m, station: "wx:vostok", property: "wx:windSpeed", result: {value: 20, unit: "unit:M-PER-SEC"}}
    expect:
      warnings: []
  - name: observations in Turtle are read alike
    given: {weather-observations: oulu.ttl}
    expect:
      warnings: [{station: "https://example.org/weather#oulu", time: "2024-01-01T06:02:00Z", wind: 74.08}]
