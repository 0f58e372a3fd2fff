tests:
  - name: a trip after three warnings is neglect, unless a technician came between
    given:
      workshop-readings:
        - {time: 0m, machine: lathe, heat: 82, load: 5}
        - {time: 1m, machine: mill, heat: 85, load: 7}
        - {time: 2m, machine: lathe, heat: 70, load: 5}
        - {time: 3m, machine: mill, heat: 86, load: 7}
        - {time: 4m, machine: lathe, heat: 84, load: 5}
        - {time: 5m, machine: mill, heat: 87, load: 7}
        - {time: 6m, machine: lathe, heat: 91, load: 5}
        - {time: 7m, machine: lathe, heat: 88, load: 5}
      workshop-services:
        - {time: 8m, machine: mill}
        - {time: 20m, machine: mill}
      workshop-trips:
        - {time: 10m, machine: lathe, load: 4200}
        - {time: 11m, machine: mill, load: 6000}
    expect:
      findings:
        - {machine: lathe, matchStart: 0m, matchEnd: 10m, warnings: 4, peak: 91, load: 4.2}
      calls:
        - {machine: lathe, matchStart: 10m, matchEnd: 25m, trip.load: 4200}

  - name: two warnings are too few, and an overload is no neglect
    given:
      workshop-readings:
        - {time: 0m, machine: lathe, heat: 82, load: 5}
        - {time: 1m, machine: lathe, heat: 83, load: 5}
        - {time: 3m, machine: lathe, heat: 84, load: 5}
      workshop-trips:
        - {time: 2m, machine: lathe, load: 4200}
        - {time: 4m, machine: lathe, load: 5100}
    expect:
      findings: []

  - name: the call goes out a quarter of an hour after the trip
    script:
      - given: {workshop-trips: [{time: 0m, machine: lathe, load: 4200}]}
        wait: 14m
        expect: {calls: []}
      - wait: 1m
        expect: {calls: [{machine: lathe}]}
