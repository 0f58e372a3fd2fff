about: >-
  The night from Saturday to Sunday in Berlin, in which the clocks go forward. It begins at 21:00 UTC and is over at
  04:00 UTC. Sunday's own night is not in the schedule.
streams:
  pump:
    fields:
      - {name: at, type: timestamp}
steps:
  - {name: readings, stream: pump}
  - {name: night, element: in-schedule, with: {days: [sat], from: "22:00", to: "06:00", timezone: Europe/Berlin}}
  - {name: shown, element: log}
input:
  pump:
    - {at: "2024-03-30T20:59:59Z"}
    - {at: "2024-03-30T21:00:00Z"}
    - {at: "2024-03-31T03:59:59Z"}
    - {at: "2024-03-31T04:00:00Z"}
    - {at: "2024-03-31T21:00:00Z"}
output:
  night: [{at: "2024-03-30T21:00:00Z"}, {at: "2024-03-31T03:59:59Z"}]
  night.rejected: [{at: "2024-03-30T20:59:59Z"}, {at: "2024-03-31T04:00:00Z"}, {at: "2024-03-31T21:00:00Z"}]
