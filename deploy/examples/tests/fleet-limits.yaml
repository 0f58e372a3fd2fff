manifests: [../fleet-limits.yaml]
tests:
  - name: a room that is above its own limit for 15 s is reported once
    script:
      - given:
          cold-rooms:
            - {time: 0s, room: room-1, temperature: 5}
            - {time: 0s, room: room-2, temperature: 5}
            - {time: 0s, room: room-3, temperature: 9}
            - {time: 10s, room: room-2, temperature: 4}
            - {time: 10s, room: room-3, temperature: 7}
        wait: 4s
        expect: {alerts: []}
      - wait: 1s
        expect:
          alerts: [{room: room-2, goods: fish, temperature: 4, limit: 2 °C}]
      - wait: 1h
        expect: {alerts: []}

  - name: a room that the knowledge does not list is logged once an hour
    given:
      cold-rooms:
        - {time: 0s, room: attic, temperature: 30}
        - {time: 30m, room: attic, temperature: 30}
        - {time: 90m, room: attic, temperature: 30}
    expect:
      unknown-rooms: [{time: 0s}, {time: 90m}]
      alerts: []
