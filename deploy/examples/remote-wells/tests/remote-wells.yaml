tests:
  - name: only high pressure near a closing valve is a surge
    given:
      well-heads:
        - {time: 0s, well: w1, pressure: 150, firmware: "2.1"}
        - {time: 70s, well: w1, pressure: 90, firmware: "2.1"}
        - {time: 80s, well: w1, pressure: 140, firmware: "2.1"}
        - {time: 95s, well: w2, pressure: 160, firmware: "2.1"}
        - {time: 110s, well: w1, pressure: 155, firmware: "2.1"}
        - {time: 200s, well: w1, pressure: 170, firmware: "2.1"}
      well-valves:
        - {time: 10s, well: w1, action: open}
        - {time: 90s, well: w1, action: close}
        - {time: 100s, well: w2, action: open}
    expect:
      alerts:
        - {left.well: w1, left.time: 80s, left.pressure: 140}
        - {left.well: w1, left.time: 110s, left.pressure: 155}
