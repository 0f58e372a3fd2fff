manifests: [../vehicles.yaml]
tests:
  - name: a visit is timed, and a van that stays ten minutes is overdue
    script:
      - given:
          vans:     # half way between the depot and the bakery, it is 334 m from each
            - {time: 0s, van: one, position: {lat: 49.005, lon: 8.403}}
            - {time: 1m, van: one, position: {lat: 49.002, lon: 8.403}}
            - {time: 4m, van: one, position: {lat: 49.005, lon: 8.403}}
            - {time: 5m, van: one, position: {lat: 49.008, lon: 8.403}}
        wait: 9m59s
        expect:
          visits: [{first.place: "https://example.org/town#depot", stayed: 3 min}]
          overdue: []
      - wait: 1s
        expect:
          overdue: [{van: one, place: "https://example.org/town#bakery", time: 5m}]
